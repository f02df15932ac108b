#!/usr/bin/env bash
# The step of action.yml that keeps one comment on a pull request: it posts it, updates it, or
# deletes it when there is no longer anything to say.
set -euo pipefail

PAGE=100
issues=$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues
reply=$(mktemp "$RUNNER_TEMP/precedent-XXXXXX")
# Each workspace of a repository has a comment of its own.
marker="<!-- precedent $(jq -rn --arg folder "$WORKSPACE" '$folder | @uri') -->"

# Prints the HTTP status, and leaves the body in $reply. The token goes through stdin, where other
# processes cannot see it.
request() {
  local method=$1 url=$2
  shift 2
  curl --silent --show-error --max-time 60 --request "$method" --output "$reply" --write-out '%{http_code}' \
    --header @- --header 'Accept: application/vnd.github+json' --header 'Content-Type: application/json' \
    "$@" "$url" <<< "Authorization: Bearer $TOKEN"
}

api() {
  local status
  status=$(request "$@")
  case $status in
    2??) ;;
    # The token of a pull request from a fork may only read. That is no fault of its author.
    403)
      echo "::warning title=precedent::No comment was posted: GitHub refused (403). The job needs 'pull-requests: write', which a pull request from a fork does not get. The job's summary has the review."
      exit 0
      ;;
    *)
      echo "::error title=precedent::No comment was posted: GitHub answered $status to $1 $2"
      exit 1
      ;;
  esac
}

# A person's token has a user. That of a workflow or an app has none, and writes as a bot.
login=
if [[ $(request GET "$GITHUB_API_URL/user") == 200 ]]; then
  login=$(jq -r .login "$reply")
fi

# Anyone can write the marker, so the comment must also be this token's.
ours=
for ((page = 1; ; page++)); do
  api GET "$issues/$PULL_REQUEST/comments?per_page=$PAGE&page=$page"
  ours=$(jq -c --arg marker "$marker" --arg login "$login" '
    map(select((.body // "" | startswith($marker))
      and if $login == "" then .user.type == "Bot" else .user.login == $login end))
    | first // empty' "$reply")
  [[ -z $ours && $(jq length "$reply") == "$PAGE" ]] || break
done

body=$COMMENT_FILE.json
jq -Rs --arg marker "$marker" '{body: ($marker + "\n" + rtrimstr("\n"))}' "$COMMENT_FILE" > "$body"
if [[ -z $ours ]]; then
  [[ ! -s $COMMENT_FILE ]] || api POST "$issues/$PULL_REQUEST/comments" --data-binary "@$body"
elif [[ ! -s $COMMENT_FILE ]]; then
  api DELETE "$issues/comments/$(jq .id <<< "$ours")"
elif [[ $(jq .body <<< "$ours") != "$(jq .body "$body")" ]]; then
  api PATCH "$issues/comments/$(jq .id <<< "$ours")" --data-binary "@$body"
fi
