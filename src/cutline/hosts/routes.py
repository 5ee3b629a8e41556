"""The routes, and the checks that keep them to the user who holds the token."""

import logging
import secrets
from collections.abc import Awaitable, Callable

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from cutline.errors import InputError
from cutline.hosts.workspace import Workspace
from cutline.page.shell import document
from cutline.present.spelling import for_the_page

Endpoint = Callable[[Request], Awaitable[Response]]

HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
NO_TOKEN = "This address lacks the token of the cutline that is running. Open the whole address that it printed."


def create_app(workspace: Workspace, token: str) -> Starlette:
    page_html = document("cutline", "cutline's page needs JavaScript.")

    async def page(_: Request) -> Response:
        return HTMLResponse(page_html)

    async def alive(_: Request) -> Response:
        return Response(status_code=204)

    async def answer(view: str, parameters: object) -> Response:
        return Response(await run_in_threadpool(workspace.answer, view, parameters), media_type="application/json")

    async def api(request: Request) -> Response:
        try:
            parameters = await request.json()
        except ValueError:
            raise InputError("bad_request", "The request is not JSON. Reload the page.") from None
        return await answer(request.path_params["view"], parameters)

    async def upload(request: Request) -> Response:
        key = await workspace.uploads.receive(request.query_params.get("name", ""), request.stream())
        try:
            return await answer("preview", {"file": key, "options": {}})
        except BaseException:
            workspace.uploads.discard(key)
            raise

    routes = [("/", page, "GET"), ("/alive", alive, "GET"), ("/api/{view}", api, "POST"), ("/upload", upload, "POST")]
    return Starlette(
        routes=[Route(path, _guarded(endpoint, token), methods=[method]) for path, endpoint, method in routes],
        # A web site whose name is pointed at loopback still sends its own name as the host.
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])],
    )


def _guarded(endpoint: Endpoint, token: str) -> Endpoint:
    async def respond(request: Request) -> Response:
        if not secrets.compare_digest(request.query_params.get("token", "").encode(), token.encode()):
            return PlainTextResponse(NO_TOKEN, 403)
        try:
            return await endpoint(request)
        except (InputError, ClientDisconnect) as error:
            return PlainTextResponse(for_the_page(error), 400)
        except Exception as error:
            logging.getLogger("cutline").exception("A request from the page failed.")
            return PlainTextResponse(for_the_page(error), 500)

    async def with_headers(request: Request) -> Response:
        response = await respond(request)
        response.headers.update(HEADERS)
        return response

    return with_headers
