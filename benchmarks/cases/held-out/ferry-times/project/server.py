"""Serve today's sailings on the Unix socket named by the first argument."""

import sys

import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route


async def sailings(request):
    return JSONResponse(["07:15", "12:40", "18:05"])


app = Starlette(routes=[Route("/sailings", sailings)])

if __name__ == "__main__":
    uvicorn.run(app, uds=sys.argv[1], log_level="warning")
