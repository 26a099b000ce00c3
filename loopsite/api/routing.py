"""Makes DRF views of plain, typed functions.

A handler names what it needs, and its annotations are the schema:

    @routes.post("stories/<uuid:story_id>/reject")
    def reject_story(actor: Actor, story_id: UUID, body: Rejection) -> StoryAnswer: ...

`body` and `query` arrive validated. `actor` asks for a key, so a handler without it is public.
`request` is DRF's. A handler returns its answer's data, a `Reply` if the status varies, or a whole
response if it is not JSON. Its docstring describes it in the OpenAPI document.
"""

import annotationlib
import inspect
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.urls import URLPattern, URLResolver, include, path
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from loopsite import conventions, inputs
from loopsite.api import formats
from loopsite.refusals import Refusal

type Handler = Callable[..., Any]


@dataclass(frozen=True)
class Reply[Shape]:
    """An answer with the route's `status` or one of its `other_statuses`."""

    data: Shape
    status: int


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    handler: Handler
    tag: str
    name: str
    status: int = 200
    # Further statuses with which the handler gives the same shape of answer.
    other_statuses: tuple[int, ...] = ()
    # The schema of a body that the handler reads for itself.
    reads: type[inputs.Input] | None = None
    max_body_bytes: int | None = None
    checks_witness: bool = True
    # What a handler that returns a whole response may send.
    media_types: tuple[str, ...] = ()

    @cached_property
    def needs(self) -> dict[str, Any]:
        return annotationlib.get_annotations(self.handler)

    @property
    def body(self) -> type[inputs.Input] | None:
        return self.needs.get("body", self.reads)

    @property
    def summary(self) -> str:
        return " ".join((inspect.getdoc(self.handler) or "").partition("\n\n")[0].split())

    def call(self, request: Request, arguments: dict[str, Any]) -> HttpResponseBase:
        if "actor" in self.needs:
            arguments["actor"] = request.auth
        if "request" in self.needs:
            arguments["request"] = request
        if "query" in self.needs:
            arguments["query"] = _validate_query(self.needs["query"], request)
        if "body" in self.needs:
            data = formats.read_json(request, self.max_body_bytes)
            arguments["body"] = inputs.validate(self.needs["body"], data)
        answer = self.handler(**arguments)
        if isinstance(answer, Reply):
            return Response(answer.data, answer.status)
        return answer if isinstance(answer, HttpResponseBase) else Response(answer, self.status)


class Routes(list[Route]):
    """The routes of one subject."""

    def __init__(self, tag: str) -> None:
        self.tag = tag

    def add[H: Handler](self, method: str, path: str, **options: Any) -> Callable[[H], H]:
        def register(handler: H) -> H:
            # One handler may answer at several paths.
            earlier = sum(route.handler is handler for route in self)
            name = f"{handler.__name__}_{earlier + 1}" if earlier else handler.__name__
            self.append(Route(method, path, handler, self.tag, name, **options))
            return handler

        return register

    def get[H: Handler](self, path: str, **options: Any) -> Callable[[H], H]:
        return self.add("get", path, **options)

    def post[H: Handler](self, path: str, **options: Any) -> Callable[[H], H]:
        return self.add("post", path, **options)

    def put[H: Handler](self, path: str, **options: Any) -> Callable[[H], H]:
        return self.add("put", path, **options)

    def patch[H: Handler](self, path: str, **options: Any) -> Callable[[H], H]:
        return self.add("patch", path, **options)

    def delete[H: Handler](self, path: str, **options: Any) -> Callable[[H], H]:
        return self.add("delete", path, **options)


class RouteView(APIView):
    """Serves the routes that share one path."""

    routes: dict[str, Route] = {}

    @property
    def route(self) -> Route | None:
        method = str(self.request.method).lower()
        return self.routes.get("get" if method == "head" else method)

    @property
    def requires_key(self) -> bool:
        return self.route is not None and "actor" in self.route.needs

    def check_throttles(self, request: Request) -> None:
        # Authentication counts the calls that require a key.
        if not self.requires_key:
            super().check_throttles(request)

    def perform_authentication(self, request: Request) -> None:
        if self.requires_key:
            super().perform_authentication(request)

    def handle(self, request: Request, **arguments: Any) -> HttpResponseBase:
        assert self.route
        return self.route.call(request, arguments)

    def options(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Response:
        return Response(status=204)


def all_routes() -> list[Route]:
    return conventions.collect("api", "routes")


def url_patterns(routes: Iterable[Route]) -> list[URLPattern | URLResolver]:
    by_path: defaultdict[str, dict[str, Route]] = defaultdict(dict)
    for route in routes:
        by_path[route.path][route.method] = route
    # Django tries patterns one by one, so those with the same first segment go behind one test.
    by_prefix: defaultdict[str, list[URLPattern]] = defaultdict(list)
    for pattern, methods in by_path.items():
        prefix = pattern[: pattern.find("/") + 1]
        by_prefix[prefix].append(path(pattern.removeprefix(prefix), _view(methods).as_view()))
    largest_first = sorted(by_prefix.items(), key=lambda group: -len(group[1]))
    return [path(prefix, include(patterns)) for prefix, patterns in largest_first]


def _view(routes: dict[str, Route]) -> type[RouteView]:
    handlers = dict.fromkeys(routes, RouteView.handle)
    return type("RouteView", (RouteView,), {"routes": routes, **handlers})


def _validate_query(model: type[inputs.Input], request: Request) -> inputs.Input:
    given = {name: value for name, value in request.query_params.items() if value}
    try:
        return inputs.validate(model, given)
    except Refusal as refusal:
        raise Refusal(
            400, "bad_parameter", refusal.message, refusal.next_step, details=refusal.details
        ) from None
