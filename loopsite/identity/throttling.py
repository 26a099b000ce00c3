"""Applies the rate limit to the API routes and pages that do not require a key."""

from collections.abc import Callable, Mapping, MutableMapping
from typing import TYPE_CHECKING, Any

from django.http import HttpRequest, HttpResponse
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from loopsite.host import faults
from loopsite.identity import authentication, rate_limits
from loopsite.refusals import Refusal

if TYPE_CHECKING:
    # DRF imports this module while it defines APIView.
    from rest_framework.views import APIView

# It requires a key, so authentication counts its calls.
MCP_PATH = "/mcp"

type Handler = Callable[[HttpRequest], HttpResponse]


def enforce_public_limit(meta: Mapping[str, Any], headers: MutableMapping[str, str]) -> None:
    """Counts the call against its key if it has a valid one, and otherwise against its address."""
    raw_key = authentication.bearer_token(meta.get("HTTP_AUTHORIZATION", ""))
    try:
        key = authentication.authenticate(raw_key)
    except Refusal:
        rate_limits.enforce_address_limit(meta, headers)
    else:
        rate_limits.enforce_key_limit(key.id, headers)


class PublicRouteThrottle(BaseThrottle):
    def allow_request(self, request: Request, view: APIView) -> bool:
        enforce_public_limit(request.META, view.headers)
        return True


def limit_anonymous_pages(get_response: Handler) -> Handler:
    """Middleware. Health checks, API calls and static files are served before it is reached."""

    def handle_request(request: HttpRequest) -> HttpResponse:
        if request.path_info.removesuffix("/") != MCP_PATH and not request.user.is_authenticated:
            try:
                enforce_public_limit(request.META, {})
            except Refusal as error:
                return faults.view(request, error)
        return get_response(request)

    return handle_request
