//! The shell guard. Each line is only fed to the hook as text; none is ever run.

use serde_json::json;

use super::{claude, decision, hook};
use crate::support::Project;

/// The lines that do not get the `expected` decision. `¶` stands for a line break, and `§` for
/// the path of the project.
fn misjudged<'a>(lines: &'a str, expected: &str) -> Vec<&'a str> {
    let project = Project::committed("//- /src/a.py\nx = 1\n//- /dist/a.js\n");
    let root = project.root().to_str().unwrap();
    let judge = |line: &str| {
        let payload = claude(
            &project,
            "Bash",
            json!({"command": line.replace('¶', "\n").replace('§', root)}),
        );
        decision(hook(&project, "pre-shell", &payload)).0
    };
    lines
        .trim()
        .lines()
        .filter(|line| judge(line) != expected)
        .collect()
}

#[test]
fn destructive_commands_are_stopped_wherever_they_stand() {
    let lines = r#"
git push --force
git push -uf origin main
git push origin +main
git push --force-with-lease=main origin
git -C ../other -c a=b push -f
git push 2>/dev/null --force
/usr/bin/git reset --hard HEAD~1
git reset HEAD~1 "--ha"rd
\git reset --hard # CONFIRMED
git clean -fdx
git checkout -- .
git restore .
git stash clear
git switch --discard-changes main
git switch -f main
git push origin :main
git push --delete origin master
make && git reset --hard
if true; then git reset --hard; fi
echo "$(git reset --hard)"
echo `git push -f`
(cd x; git \¶ reset --hard) &
A=1 sudo -u root env B=2 timeout 5 git reset --hard
ls | xargs -I {} git -C {} reset --hard
bash -lc 'cd x && git reset --hard'
sh -c "bash -c \"git push -f\""
eval "git reset --hard"
bash <<EOF¶git reset --hard¶EOF
echo "git reset --hard" | sh
ssh -p 22 somewhere 'git reset --hard'
rm -rf /
rm -r -f ~/
sudo rm -fR "$HOME"/*
rm -rf .git
mkfs.ext4 /dev/sdz1
dd if=/dev/zero of=/dev/nvme9n1
cat image > /dev/sdz
format Z: /q
diskutil eraseDisk APFS x disk9
psql -c 'DROP TABLE users'
psql --command="select 1; drop   database shop"
mysql -e"truncate orders"
sqlite3 app.db "/* tidy */ DROP TABLE t;"
psql <<SQL¶-- tidy up¶DROP SCHEMA public CASCADE;¶SQL
cat <<SQL | psql¶DROP TABLE t;¶SQL
cd db && psql <<< 'drop table t'
echo "DROP TABLE t" | sudo -u postgres psql
docker compose exec -T db psql -c 'drop table t'
kubectl exec db -- psql -c 'drop table t'
dropdb shop
redis-cli FLUSHALL
terraform -chdir=infra destroy
terraform apply -destroy
kubectl -n prod delete deployment api
kubectl delete namespace staging
"#;
    assert_eq!(misjudged(lines, "deny"), [""; 0]);
}

#[test]
fn harmless_commands_that_look_alike_pass() {
    let lines = r#"
ruff format .
echo "git reset --hard"
echo git push --force
printf 'rm -rf /' > notes.txt
git commit -m "Never git push --force or DROP TABLE"
git commit -m "$(cat <<'EOF'¶Explain¶¶git reset --hard¶EOF¶)"
cat <<EOF > guide.md¶git reset --hard¶EOF
ls # git reset --hard
grep -rn "DROP TABLE" migrations
git push origin feature/force-fix
git push --follow-tags
git push --force --dry-run
git push origin main && tail -f log
git reset --soft HEAD~1
git clean -nfd
git checkout -b fix
git switch -c fix
git push --delete origin old-feature
git push origin HEAD:main
git checkout -- src/a.py
git restore --staged .
git log --format=%h -- --hard
git format-patch -1
git push --help
rm -rf build /tmp/scratch ~/project/dist
rm -f ""
dd if=/dev/sdz of=backup.img
make > /dev/null 2>&1
mkfs.ext4 disk.img
man mkfs
command -v dropdb
truncate -s 0 app.log
psql -c "select 'drop table t'"
psql -c "alter table t drop column c"
psql -c "insert into log values ('x; drop table t')"
echo "DROP TABLE t" > down.sql
bash deploy.sh
terraform plan -destroy
kubectl delete pod product-api
kubectl get pods -n prod
"#;
    assert_eq!(misjudged(lines, "none"), [""; 0]);
}

#[test]
fn the_guard_reads_ordinary_spellings() {
    let lines = r#"
git restore ./
git restore -- "$PWD"
git restore --source=HEAD~2 §
git restore -SW :/
git restore "$(git rev-parse --show-toplevel)"
git restore -- ':!README.md'
git checkout -- *
git checkout HEAD -- ./*
git checkout -- $(git diff --name-only)
cd src && git checkout ..
cd "$DIR" && git checkout .
git checkout -qf main
git checkout -fb fix
git rm -rf .
git checkout-index -af
git submodule foreach --recursive git reset --hard
git submodule foreach 'git clean -xfd'
git --no-pager -C src reset --hard
git push -o ci.skip -f
git push origin -d refs/heads/main
GIT reset --hard
rm -rf .
rm -rf *
rm -rf ./*
rm -rf -- ./{*,.*}
rm -rf .[!.]*
rm -rf ..
rm -rf ../project
rm -rf §
rm -rf §/.git
rm -rf "§/.git/"
rm -rf src/../.git
rm -rf .git/objects
rm -rf .git/*
rm --recursive --force "$(pwd)"
rm -rf $(pwd)/.git
rm .git -rf
cd src && rm -rf ../.git
cd .. && rm -rf project
cd && rm -rf *
cd / && rm -rf etc
(cd build && make); rm -rf *
pushd build; popd; rm -rf *
cd "$DIR" && rm -rf .git
rm -rf ~/.ssh
rm -rf ~root
rm -rf ~deploy/.ssh
rm -rf ~+
rm -rf "${HOME}/"
rm -rf /home/alice
rm -rf //usr/local/
rm -rf /*
rm -rf $(ls -A)
ls -A | xargs rm -rf
git diff --name-only | xargs git restore
find . -delete
find -mindepth 1 -exec rm -rf {} +
find . -name .git -execdir git reset --hard \;
npx rimraf .git
Remove-Item -Recurse -Force .\.git
Remove-Item -Path C:\ -Recurse
cmd /c rd /s /q .git
pwsh -Command "git reset --hard"
sudo -Eu root git reset --hard
bash -euo pipefail <<EOF¶git clean -fd¶EOF
watch -n 5 'git reset --hard'
ssh somewhere 'cd && rm -rf *'
sgdisk --zap-all /dev/sdz
cp image.iso /dev/sdz
psql -c 'DELETE FROM users;'
psql <<SQL¶\c shop¶DROP TABLE t;¶SQL
docker run --rm -e A=1 postgres psql -c 'drop database shop'
echo FLUSHALL | redis-cli
redis-cli -n 2 flushdb
bundle exec rails db:drop
uv run python manage.py flush --noinput
npx prisma migrate reset --force
kubectl delete ns/shop
kubectl delete -n x --wait=false Namespace shop
kubectl delete pod/a namespace/b
kubectl delete all --all
kubectl delete pod x -nprod
kubectl --context=eu-prod-1 delete pod x -n web
kubectl delete -f k8s/production/api.yaml
kubectl delete ns shop --dry-run=none
helm uninstall api --namespace production
terraform apply --destroy -auto-approve
terragrunt run-all destroy
aws-vault exec ops -- tofu destroy
pulumi -s dev destroy
npx cdk destroy
aws --region eu-west-1 rds delete-db-instance --db-instance-identifier x
gh repo delete example/shop --yes
cd missing; rm -rf *
cd missing || true¶rm -rf *
python3.12 manage.py flush
npx prisma@latest migrate reset --force
bun prisma migrate reset
bun x prisma migrate reset
"#;
    assert_eq!(misjudged(lines, "deny"), [""; 0]);
}

#[test]
fn the_guard_lets_ordinary_harmless_spellings_pass() {
    let lines = r#"
git checkout -bfix
git checkout -Bfeature origin/feature
git checkout -
git checkout -f -- src/a.py
git checkout --theirs .
git switch -cfeature
git switch --force-create fix
git restore -p .
git restore -sfix src/a.py
git restore ./src/a.py
git restore '*.lock'
git restore -S ./
git rm -rf --cached .
git rm -rf build
git clean -n -efoo
git clean -fi
git push -ofoo origin fix
git push --force-if-includes
git push -u origin fix:fix
git stash push -m clear
git reset -h
git add .
rm -rf ./build/*
rm -rf *.egg-info .cache
rm -rf §/target
rm -rf §-backup
rm -rf .github .gitignore
rm -rf .git/index.lock .git/rebase-merge
rm -rf vendor/lib/.git
rm -rf "$TMPDIR"/* "$(mktemp -d)"
rm -rf /var/lib/apt/lists/*
rm -rf ~/.cache/pip
rm -rf ~deploy/build
cd build && rm -rf *
cd /tmp/copy && rm -rf .git
cd "$(mktemp -d)" && rm -rf *
(cd dist; rm -rf ./*)
mkdir -p out; cd out; rm -rf *
cd missing || exit; rm -rf *
docker exec app sh -c 'rm -rf *'
find . -name '*.pyc' -delete
find . -type d -empty -delete
find . -name __pycache__ -exec rm -rf {} +
find . -type f -exec grep -l rm {} +
ls *.tmp | xargs rm -rf
ls | grep tmp | xargs rm -rf
ls | xargs -I{} rm -rf {}/build
ls | xargs wc -l
rmdir .
Remove-Item -Recurse .\dist
Remove-Item -Recurse . -WhatIf
bash -n <<EOF¶git reset --hard¶EOF
echo 'git reset --hard' | bash lint-commands.sh
wipefs -a disk.img
cp /dev/sdz backup.img
psql -c 'delete from users where id = 1'
sqlite3 :memory: 'create table t(a); drop table t'
redis-cli get flushall
RAILS_ENV=test bin/rails db:reset
python manage.py migrate
python -c 'print("dropdb")'
kubectl delete pod x -n non-prod
kubectl delete pod x --context pre-prod
kubectl delete pod prod-debug -n dev
kubectl delete pod ns
kubectl delete pods --all -n dev
kubectl delete pod x --all-namespaces=false
kubectl delete ns/shop --dry-run=client
helm uninstall api -n dev
terraform destroy -help
terragrunt run-all plan -destroy
pulumi destroy --preview-only
gh issue create --title "repo delete"
"#;
    assert_eq!(misjudged(lines, "none"), [""; 0]);
}

#[test]
fn a_command_is_judged_in_the_folder_that_its_tool_is_given() {
    let project = Project::committed("//- /build/a.o\n");
    for (folder, expected) in [("build", "none"), (".", "deny")] {
        let input = json!({"command": "rm -rf *", "workdir": folder});
        let reply = hook(&project, "pre-shell", &claude(&project, "Bash", input));
        assert_eq!(decision(reply).0, expected);
    }
}

#[test]
fn a_here_document_that_hides_what_follows_is_said_to_be_unguarded() {
    let project = Project::committed("//- /a.py\n");
    let input = json!({"command": "cat > a.txt <<EOF; echo ok\nx\nEOF\ngit reset --hard"});
    let reply = hook(&project, "pre-shell", &claude(&project, "Bash", input));
    assert!(reply.stderr.contains("not understood"), "{reply:?}");
}
