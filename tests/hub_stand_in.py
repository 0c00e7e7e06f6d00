"""As much of the Hub's HTTP API as the real client needs to push and load, on loopback."""

import base64
import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


@contextmanager
def serve():
    """Yields the address, and the repositories as {id: {file name: bytes}}."""
    repos = {}

    def commit_of(repo):
        return hashlib.sha1(b"".join(hashlib.sha1(data).digest() for data in repos[repo].values())).hexdigest()

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

        def reply(self, body, status=200, headers=None):
            data = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in {"Content-Length": len(data), **(headers or {})}.items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(data)

        def do_POST(self):
            body, path = self.rfile.read(int(self.headers["Content-Length"])), urlsplit(self.path).path
            if path == "/api/repos/create":
                request = json.loads(body)
                repo = f"{request['organization']}/{request['name']}"
                repos.setdefault(repo, {})
                return self.reply({"url": f"{address}/{repo}"})
            if path == "/api/validate-yaml":
                return self.reply({})
            repo, action = re.fullmatch(r"/api/models/([^/]+/[^/]+)/(\w+)/.+", path).groups()
            if action == "preupload":
                files = json.loads(body)["files"]
                return self.reply(
                    {"files": [{"path": f["path"], "uploadMode": "regular", "shouldIgnore": False} for f in files]}
                )
            for line in map(json.loads, body.splitlines()):
                if line["key"] == "file":
                    repos[repo][line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            return self.reply({"commitUrl": f"{address}/{repo}/commit/{commit_of(repo)}", "commitOid": commit_of(repo)})

        def do_GET(self):
            api, repo, rest = re.fullmatch(
                r"(/api/models)?/([^/]+/[^/]+)(.*)", unquote(urlsplit(self.path).path)
            ).groups()
            if repo not in repos:
                return self.reply({}, 404, {"X-Error-Code": "RepoNotFound"})
            files, commit = repos[repo], commit_of(repo)
            if api and re.fullmatch(r"/tree/[^/]+", rest):
                return self.reply(
                    [{"type": "file", "path": name, "size": len(data), "oid": commit} for name, data in files.items()]
                )
            if api and re.fullmatch(r"(/revision/.+)?", rest):
                return self.reply({"id": repo, "sha": commit, "siblings": [{"rfilename": name} for name in files]})
            data = None if api else files.get(rest.split("/", 3)[-1])
            if data is None:
                return self.reply({}, 404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit})
            return self.reply(data, headers={"ETag": f'"{hashlib.sha1(data).hexdigest()}"', "X-Repo-Commit": commit})

        do_HEAD = do_GET

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    address = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield address, repos
    finally:
        server.shutdown()
        server.server_close()
