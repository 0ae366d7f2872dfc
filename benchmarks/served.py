"""What Lacuna adds to a model server's time for a line, from the end of its own denoising to the reply.

python -m benchmarks.served real-lines.jsonl --rows 30

The server is one that gives the true line at once, word by word, so all of that time is counted as Lacuna's.
"""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from statistics import median, quantiles

from benchmarks.harness import Bench, events_of, options
from benchmarks.infill import true_fill


class _AtOnce(BaseHTTPRequestHandler):
    line = ""

    def do_GET(self) -> None:
        self.send_error(404)

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        chunks = (json.dumps({"choices": [{"delta": {"content": it}}]}) for it in re.findall(r"\s*\S+", self.line))
        self.send_response(200)
        self.end_headers()
        self.wfile.write("".join(f"data: {it}\n\n" for it in (*chunks, "[DONE]")).encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def main() -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), _AtOnce)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    arguments = options(__doc__, rows=30).parse_args()
    arguments.writer = f"instant@http://127.0.0.1:{server.server_port}"
    bench, added = Bench(arguments), []
    for row in bench.rows:
        _AtOnce.line = true_fill(row)
        request = bench.request("fill", f"{row['prompt']}[[gap:line]]\n{row['suffix']}", row.get("filename"))
        frames, reply = events_of(request, bench.denoiser)
        added.append(1000 * (reply.stats.seconds - next(it.seconds for it in frames if it.phase == "served")))
    first, *later = added
    print(f"the first {first:.0f} ms; then a median of {median(later):.0f} ms, and nine in ten within", end=" ")
    print(f"{quantiles(later, n=10)[-1]:.0f} ms")


if __name__ == "__main__":
    main()
