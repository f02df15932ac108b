//! Routes with their prefixes, the requests and messages that reach them, and what a change to one breaks.

use expect_test::{Expect, expect};

use crate::support::Project;

/// Each route with its handler, and then each request or message with the handler that it reaches.
#[track_caller]
fn check(files: &str, expected: &str) {
    let project = Project::new(files);
    let routes =
        "select route || ' -> ' || qualified_name from routes join symbols on id = handler";
    let sends = "select e.path || ':' || e.line || ' -> ' || qualified_name || iif(confidence = 'likely', '?', '')
        from edges e join symbols on id = target where e.kind = 'sends' order by e.path, e.line, 1";
    let rows = |query: &str| {
        let answer = project.json(&format!("sql \"{query}\""));
        let rows = answer["rows"].as_array().unwrap().iter();
        rows.map(|row| row[0].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    let expected: Vec<_> = expected.trim().lines().map(str::trim).collect();
    assert_eq!(
        [rows(routes), rows(sends)].concat().join("\n"),
        expected.join("\n")
    );
    // A question about one handler takes a shorter way, and must find the same.
    for row in rows(
        "select distinct s.path || '#' || qualified_name || ' @' || e.path from edges e join symbols s on id = target where e.kind = 'sends'",
    ) {
        let (handler, sender) = row.split_once(" @").unwrap();
        assert!(
            project
                .text(&format!("callers '{handler}'"))
                .contains(sender),
            "{row}"
        );
    }
    // So does a question about one sender.
    for row in rows(
        "select distinct e.path || '#' || s.qualified_name || ' @' || t.qualified_name from edges e join symbols s on s.id = source join symbols t on t.id = target where e.kind = 'sends'",
    ) {
        let (sender, handler) = row.split_once(" @").unwrap();
        assert!(
            project
                .text(&format!("callees '{sender}'"))
                .contains(handler),
            "{row}"
        );
    }
    crate::mangled::check(&project, "");
}

const SHOP: &str = r#"
//- /config.py
class Settings:
    API: str = "/api/v1"
settings = Settings()
//- /orders.py
from fastapi import APIRouter
router = APIRouter(prefix="/orders")
@router.get("/mine")
def mine(): ...
@router.get("/{order_id}")
def read(order_id): ...
@router.api_route("", methods=["POST", "PUT"])
def save(): ...
//- /main.py
import orders
from config import settings
app = FastAPI()
app.include_router(orders.router, prefix=settings.API)
//- /tests/test_orders.py
from config import settings
BASE = settings.API + "/orders"
def order(id) -> str: return f"{BASE}/{id}"
def test_read(client): client.get(order(1))
def test_mine(client): client.get(f"{BASE}/mine?page=2")
def test_save(client): client.post(url=BASE, json={})
def test_other(client): client.delete(BASE); client.get("https://elsewhere.org/api/v1/orders/mine")
//- /web/api.ts
const routes = { one: (id: string) => `/api/v1/orders/${id}` };
export const load = async (id: string) => await http.get<Order>(routes.one(id));
export const save = () => fetch("/api/v1/orders", { method: "PUT" });
export const generated = () => client.get({ url: "/api/v1/orders/{order_id}" });
const call = (path: string, options?: object) => fetch(`/api/v1${path}`, options);
export const wrapped = () => call("/orders/mine");
export const based = () => axios.get("/orders/mine");
export function onClick() { save(); }"#;

#[test]
fn fastapi_with_its_tests_and_clients() {
    check(
        SHOP,
        "GET /api/v1/orders/mine -> mine
        GET /api/v1/orders/{order_id} -> read
        POST /api/v1/orders -> save
        PUT /api/v1/orders -> save
        tests/test_orders.py:4 -> read
        tests/test_orders.py:5 -> mine
        tests/test_orders.py:6 -> save
        web/api.ts:2 -> read
        web/api.ts:3 -> save
        web/api.ts:4 -> read
        web/api.ts:6 -> mine
        web/api.ts:7 -> mine?",
    );
}

#[track_caller]
fn check_warnings(project: &Project, expected: Expect) {
    let review = project.json("review");
    let findings = review["findings"].as_array().unwrap().iter();
    let warnings =
        findings.filter(|it| it["severity"] == "warning" && it["code"] == "blast_radius");
    let messages: Vec<_> = warnings.map(|it| it["message"].as_str().unwrap()).collect();
    expected.assert_eq(&messages.join("\n"));
}

#[test]
fn a_route_is_a_symbol_with_tests_paths_and_anchors() {
    let note = "//- /docs/decisions/0001-a.md\n---\nsymbols: ['GET /api/v1/orders/{id}']\n---\n# Orders are public";
    let project = Project::committed(&format!("{SHOP}\n{note}"));
    let overview = project.text("symbol 'GET /api/v1/orders/{id}'");
    for part in [
        "read (function), handles GET /api/v1/orders/{order_id}",
        "Orders are public",
        "test_read",
    ] {
        assert!(overview.contains(part), "{overview}");
    }
    assert!(
        project
            .text("path onClick orders.py#save")
            .contains("sends")
    );
    assert!(
        !project
            .text("rename orders.py#read find")
            .contains("test_orders")
    );
    project.text("check");
    project.replace("orders.py", "order_id): ...", "order_id): return 1");
    assert!(project.run("check").stdout.contains("needs_review"));
}

#[test]
fn a_route_that_changes_or_goes_warns_until_its_callers_follow() {
    let project = Project::committed(SHOP);
    project.replace("orders.py", "\"/{order_id}\"", "\"/{id}\"");
    check_warnings(&project, expect![""]);
    // What is left would take the request, but not as it was meant.
    project.replace("orders.py", "@router.get(\"/mine\")\ndef mine(): ...\n", "");
    check_warnings(
        &project,
        expect!["`GET /api/v1/orders/mine` was removed, and is still used in 3 places"],
    );

    project.git("checkout -q .");
    project.replace("orders.py", "\"POST\", ", "");
    check_warnings(
        &project,
        expect!["`POST /api/v1/orders` is now `PUT /api/v1/orders`, and is still used in 1 place"],
    );
    project.replace("tests/test_orders.py", "client.post", "client.put");
    check_warnings(&project, expect![""]);

    project.git("checkout -q .");
    project.replace("config.py", "v1", "v2");
    check_warnings(
        &project,
        expect![[r#"
        `GET /api/v1/orders/mine` is now `GET /api/v2/orders/mine`, and is still used in 1 place
        `GET /api/v1/orders/{order_id}` is now `GET /api/v2/orders/{order_id}`, and is still used in 2 places
        `PUT /api/v1/orders` is now `PUT /api/v2/orders`, and is still used in 1 place"#]],
    );
}

#[test]
fn a_url_that_fits_two_routes_equally_is_no_edge() {
    check(
        "//- /a.py\n@app.get('/x/{id}')\ndef a(id): ...\n//- /b.py\n@app.get('/x/{name}')\ndef b(name): ...\n//- /c.py\nclient.get('/x/1')",
        "GET /x/{id} -> a\nGET /x/{name} -> b",
    );
}

#[test]
fn a_url_may_come_from_either_branch_or_from_any_subclass() {
    check(
        "//- /api/__init__.py
from . import cats
app.include_router(cats.router, prefix='/api')
//- /api/cats.py
router = APIRouter()
@router.get('/cats/{id}')
def cat(id): ...
@router.get('/dogs/{id}')
def dog(id): ...
//- /test_a.py
class Urls:
    base = ''
    @classmethod
    def item(cls, id): return f'{cls.base}/{id}'
class Cats(Urls):
    base = '/api/cats'
def test_each(urls: Urls): client.get(urls.item(1))
class Cat:
    name: str = ''
def test_field(cat: Cat): client.get(f'/api/cats/{cat.name}')
def test_either(x): client.get('/api/cats/1' if x else '/api/dogs/1')",
        "GET /api/cats/{id} -> cat
        GET /api/dogs/{id} -> dog
        test_a.py:7 -> cat?
        test_a.py:10 -> cat
        test_a.py:11 -> cat
        test_a.py:11 -> dog",
    );
}

#[test]
fn members_that_lombok_and_django_generate_carry_their_types() {
    let project = Project::new(
        r#"//- /Van.java
import lombok.*;
@Data @Builder class Van { private Engine engine; }
class Engine { void start() {} }
class Timer { void start() {} }
//- /Driver.java
class Driver { void go() { Van.builder().engine(null).build().getEngine().start(); } }
//- /fleet/models.py
class Car(models.Model):
    def wash(self): ...
class Bike(models.Model):
    def wash(self): ...
def clean(): Car.objects.filter(old=True).first().wash()
//- /trips/models.py
class Trip(models.Model):
    car = models.ForeignKey("fleet.Car", models.CASCADE)"#,
    );
    for (symbol, user) in [
        ("Engine.start", "Driver.java"),
        ("Van.engine", "Driver.java"),
        ("Car.wash", "clean"),
        ("Car", "trips/models.py"),
    ] {
        let usages = project.text(&format!("usages {symbol}"));
        assert!(usages.contains(user), "{usages}");
    }
    assert!(
        !project
            .text("rename Van.engine motor")
            .contains("+class Driver")
    );
}

#[test]
fn flask() {
    check(
        "//- /users.py
bp = Blueprint('users', __name__, url_prefix='/old')
@bp.route('/<int:id>')
def by_id(id): ...
@bp.route('/<name>', methods=['GET'])
def by_name(name): ...
//- /app.py
from users import bp
def create_app():
    Flask(__name__).register_blueprint(bp, url_prefix='/users')
//- /test_app.py
client.get('/users/1')
client.get('/users/ann')
client.get(url_for('users.by_id', id=1))",
        "GET /users/{id} -> by_id
        GET /users/{name} -> by_name
        test_app.py:1 -> by_id
        test_app.py:2 -> by_name
        test_app.py:3 -> by_id",
    );
}

#[test]
fn django_and_its_rest_framework() {
    check(
        r"//- /urls.py
urlpatterns = [path('shop/', include('shop.urls'))]
//- /shop/__init__.py
//- /shop/urls.py
from . import views
router = DefaultRouter()
router.register('carts', views.Carts, basename='cart')
urlpatterns = [
    re_path(r'^item/(?P<id>\d+)/$', login_required(views.item), name='item'),
    path('api/', include(router.urls)),
]
//- /shop/views.py
def item(request, id): ...
class Carts(ModelViewSet):
    def list(self, request): ...
    @action(detail=True, methods=['post'])
    def pay(self, request): ...
//- /shop/tests.py
client.get(reverse('shop:item', args=[1]))
client.get(reverse('cart-list'))
client.post('/shop/api/carts/1/pay/')",
        "GET /shop/api/carts/ -> Carts.list
        POST /shop/api/carts/ -> Carts
        GET /shop/api/carts/{pk}/ -> Carts
        PUT /shop/api/carts/{pk}/ -> Carts
        PATCH /shop/api/carts/{pk}/ -> Carts
        DELETE /shop/api/carts/{pk}/ -> Carts
        ANY /shop/item/{id}/ -> item
        POST /shop/api/carts/{pk}/pay/ -> Carts.pay
        shop/tests.py:1 -> item
        shop/tests.py:2 -> Carts.list
        shop/tests.py:3 -> Carts.pay",
    );
}

#[test]
fn express_nest_and_next() {
    check(
        "//- /app.js
const app = express();
app.use('/cats', auth, require('./cats'));
//- /app/(shop)/api/dogs/[id]/route.ts
export async function DELETE() {}
//- /cats.js
const router = express.Router();
function adopt() {}
router.get('/:id', wrap(async (req, res) => {}));
router.route('/').post(adopt);
module.exports = router;
//- /nest/fish.ts
@Controller('fish')
export class Fish {
  @Get(':id')
  one() {}
}
//- /nest/main.ts
app.setGlobalPrefix('sea');
//- /pets.test.js
request(app).get('/cats/1');
request(app).post('/cats').send({});
fetch(`/api/dogs/${id}`, { method: 'DELETE' });
request(server).get('/sea/fish/2');",
        "GET /cats/{id} -> GET /:id
        POST /cats/ -> adopt
        GET /sea/fish/{id} -> Fish.one
        DELETE /api/dogs/{id} -> DELETE
        pets.test.js:1 -> GET /:id
        pets.test.js:2 -> adopt
        pets.test.js:3 -> DELETE
        pets.test.js:4 -> Fish.one",
    );
}

#[test]
fn spring_routes_and_events() {
    check(
        r#"//- /Api.java
@RequestMapping(Api.BASE)
class Api {
  static final String BASE = "/api/vans";
  @GetMapping({"/{id}"}) void one() {}
  @RequestMapping(path = "/park", method = RequestMethod.POST)
  void park() { bus.publishEvent(new Parked()); }
}
record Parked() {}
class Wash { @EventListener void on(Parked event) {} void other(Parked event) {} }
//- /ApiTest.java
class ApiTest { void t() {
  mvc.perform(get("/api/vans/{id}", 1));
  web.post().uri(Api.BASE + "/park");
} }
//- /Bus.kt
class Bus {
    @DeleteMapping("/bus/{id}")
    fun scrap() {}
    fun ask(id: Int) { template.delete("/bus/${id}") }
}"#,
        "GET /api/vans/{id} -> Api.one
        POST /api/vans/park -> Api.park
        DELETE /bus/{id} -> Bus.scrap
        Api.java:6 -> Wash.on
        ApiTest.java:2 -> Api.one
        ApiTest.java:3 -> Api.park
        Bus.kt:4 -> Bus.scrap",
    );
}

#[test]
fn asp_net_and_mediatr() {
    check(
        r#"//- /a.cs
[Route("api/[controller]")]
class Base {}
class CarsController : Base {
  [HttpGet("{id:int}")] void One() { mediator.Send(new Find()); }
}
record Find();
class Finder { void Handle(Find request, Token token) {} }
static class Vans {
  static void Add() {}
  static void Map(App app) { app.MapGroup("/vans").MapPost("/", Add); }
}
//- /b.cs
class T { const string Cars = "/api/cars"; void Run(int id) {
  client.GetFromJsonAsync<Car>($"{Cars}/{id}");
  client.PostAsJsonAsync("/vans", id);
} }"#,
        "GET /api/Cars/{id} -> CarsController.One
        POST /vans/ -> Vans.Add
        a.cs:4 -> Finder.Handle
        b.cs:2 -> CarsController.One
        b.cs:3 -> Vans.Add",
    );
}

#[test]
fn gin_and_net_http() {
    check(
        r#"//- /a.go
package a
func list() {}
func item() {}
func register(r *gin.RouterGroup) { r.GET("/", list) }
func main() {
	v1 := gin.Default().Group("/v1")
	register(v1.Group("/users"))
	mux.HandleFunc("DELETE /items/{id}", item)
}
//- /a_test.go
package a
func TestIt() {
	http.Get(server.URL + "/v1/users")
	httptest.NewRequest(http.MethodDelete, fmt.Sprintf("/items/%d", 1), nil)
}"#,
        "GET /v1/users/ -> list
        DELETE /items/{id} -> item
        a_test.go:3 -> list
        a_test.go:4 -> item",
    );
}

#[test]
fn go_clients_wrapped_handlers_and_routes_of_one_test() {
    check(
        r#"//- /api/a.go
package api
func chat() {}
func home() {}
func logged(handlers ...Handler) []Handler { return handlers }
func main() {
	r.POST("/api/chat", logged(chat)...)
	r.Handle(http.MethodGet, "/", home)
}
//- /client/client.go
package client
type Client struct{ base string }
func (c *Client) send(method, path string) {
	full, err := url.Parse(c.base + path)
	http.NewRequest(method, full.String(), nil)
}
func (c *Client) post(path string) { c.send(http.MethodPost, path) }
func (c *Client) Chat() { c.post("/api/chat") }
func ping(host string) { http.Post(trim(host) + "/api/chat") }
func check() { ping("") }
func other() { http.Post("http://127.0.0.1:9/chat") }
//- /go.mod
module shop
//- /other/a_test.go
package other
import "net/http/httptest"
func TestAny(t *testing.T) { httptest.NewRequest("GET", "/", nil) }
//- /web/a_test.go
package web
import ("net/http/httptest"; "shop/api")
func TestOwn(t *testing.T) {
	r.POST("/api/chat", func() {})
	httptest.NewRequest("POST", "/api/chat", nil)
}
func TestReal(t *testing.T) { httptest.NewRequest("POST", "/api/chat", nil) }"#,
        "POST /api/chat -> chat
        GET / -> home
        POST /api/chat -> TestOwn
        client/client.go:8 -> chat
        client/client.go:9 -> chat
        web/a_test.go:5 -> TestOwn
        web/a_test.go:7 -> chat",
    );
}

#[test]
fn routers_that_are_mounted_from_a_table() {
    check(
        "//- /app.js
const catsRouter = express.Router();
const dogsRouter = express.Router();
catsRouter.get('/', function purr() {});
dogsRouter.get('/:id', function bark() {});
const table = [{ path: '/cats', router: catsRouter }, { path: '/dogs', router: dogsRouter }];
table.forEach((row) => app.use(row.path, row.router));",
        "GET /cats/ -> GET /
        GET /dogs/{id} -> GET /:id",
    );
}

#[test]
fn axum() {
    check(
        r#"//- /Cargo.toml
[package]
name = "a"
//- /src/lib.rs
fn show() {}
fn save() {}
fn users() -> Router { Router::new().route("/{id}", get(show).post(save)).layer(log) }
fn app() -> Router { Router::new().nest("/users", users()) }
fn ask() {
    client.get(format!("{base}/users/{}", 1));
    Request::builder().uri("/users/1").method("POST");
}"#,
        "GET /users/{id} -> show
        POST /users/{id} -> save
        src/lib.rs:6 -> show
        src/lib.rs:7 -> save",
    );
}

#[test]
fn rails_and_sidekiq() {
    check(
        r#"//- /app/controllers/admin/users_controller.rb
class Admin::UsersController
  def show; end
  def ban; Mail.set(queue: 1).perform_async(1); end
  def search; end
end
//- /app/controllers/users_controller.rb
class UsersController
  def show; end
end
//- /app/mail.rb
class Mail
  def perform(id); end
end
//- /config/routes.rb
Rails.application.routes.draw do
  get "/me" => "users#show"
  namespace :admin do
    resources :users do
      member { post :ban }
      collection { get :search }
    end
  end
end
//- /spec/users_spec.rb
get "/admin/users/#{user.id}"
post ban_admin_user_path(user)
get me_url"#,
        "GET /me -> UsersController.show
        POST /admin/users/{id}/ban -> Admin.UsersController.ban
        GET /admin/users/search -> Admin.UsersController.search
        GET /admin/users/{id} -> Admin.UsersController.show
        app/controllers/admin/users_controller.rb:3 -> Mail.perform
        spec/users_spec.rb:1 -> Admin.UsersController.show
        spec/users_spec.rb:2 -> Admin.UsersController.ban
        spec/users_spec.rb:3 -> UsersController.show",
    );
}

#[test]
fn laravel() {
    check(
        r#"//- /app/PostController.php
<?php class PostController { function show() {} function like() {} }
//- /routes/api.php
<?php
Route::prefix('v1')->group(function () {
    Route::post('posts/{post}/like', [PostController::class, 'like'])->name('like');
    Route::apiResource('posts', PostController::class);
});
//- /tests/PostTest.php
<?php class PostTest { function t($post) {
    $this->getJson("/api/v1/posts/{$post->id}");
    $this->actingAs($user)->post(route('like', $post));
} }"#,
        "POST /api/v1/posts/{post}/like -> PostController.like
        GET /api/v1/posts/{id} -> PostController.show
        tests/PostTest.php:2 -> PostController.show
        tests/PostTest.php:3 -> PostController.like",
    );
}
