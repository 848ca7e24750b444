"""The routes that are not a channel's."""

from fastapi import FastAPI

from gugabobo.services import Services


def create(services: Services) -> FastAPI:
    return FastAPI(openapi_url=None)
