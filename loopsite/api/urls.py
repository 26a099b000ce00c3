import re

from django.http import HttpRequest, HttpResponse
from django.urls import re_path, resolve
from django.views.decorators.csrf import csrf_exempt

from loopsite.api import errors, routing
from loopsite.identity import throttling
from loopsite.refusals import Refusal

# loopctl's knowledge base, skills and UI tests.
OUT_OF_SCOPE = (
    r"^(?:projects/[^/]+/)?"
    r"(?:articles|article_links|knowledge|skills|skill_results|ui-tests|ui_test_runs)(?:/|$)"
)
ANY_CASE_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def build_not_found_response(request: HttpRequest, error: Refusal) -> HttpResponse:
    try:
        throttling.enforce_public_limit(request.META, {})
    except Refusal as rate_limit_error:
        return errors.respond(rate_limit_error)
    return errors.respond(error)


@csrf_exempt
def out_of_scope(request: HttpRequest) -> HttpResponse:
    return build_not_found_response(
        request,
        Refusal(
            404,
            "feature_out_of_scope",
            "Loopsite does not have loopctl's knowledge base, skills or UI tests.",
            "Go on without it. GET /api/v1/routes lists what there is.",
            page="from-loopctl",
        ),
    )


@csrf_exempt
def unmatched(request: HttpRequest, path: str) -> HttpResponse:
    """A trailing slash, or an id in capitals, still names its route. Anything else is a 404."""
    tidy = ANY_CASE_UUID.sub(lambda found: found[0].lower(), path.rstrip("/"))
    if tidy != path:
        match = resolve(f"/{tidy}", __name__)
        response: HttpResponse = match.func(request, **match.kwargs)
        return response
    return build_not_found_response(
        request,
        Refusal(
            404,
            "not_found",
            "There is no such route, or an id in it is not a UUID.",
            "GET /api/v1/routes lists the routes.",
        ),
    )


urlpatterns = [
    *routing.url_patterns(routing.all_routes()),
    re_path(OUT_OF_SCOPE, out_of_scope),
    re_path(r"^(?P<path>[\s\S]*)", unmatched),
]
