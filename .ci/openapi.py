"""Prints the schemas of the OpenAPI document, from which the page's types are generated."""

import json

from lacuna.server.jobs import description, jobs_router
from lacuna.session import SharedLacuna

print(json.dumps(description(jobs_router(SharedLacuna())) | {"paths": {}}))
