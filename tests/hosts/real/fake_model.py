"""A loopback model that calls one tool each turn and then says DONE, in three vendors' protocols.

It also stands in for DeepSeek's official search, and serves one page.
"""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PAGE = "<title>Tides</title><article><h1>Tides</h1>" + "<p>The moon pulls the sea up twice a day.</p>" * 30
OFFICIAL_ANSWER = {
    "content": [
        {
            "type": "web_search_tool_result",
            "content": [
                {"type": "web_search_result", "url": "https://official.example/", "title": "Official"}
            ],
        }
    ]
}


class FakeModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.tool, self.arguments = None, {}
        self.results = []
        """What the host showed the model after each call."""
        self.repeat_until = ""
        """In chat completions, it calls again until a result holds this."""
        self.official_searches = 0
        self.official_status = 200

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def will_call(self, tool, **arguments):
        self.tool, self.arguments = tool, arguments

    def chat_completions(self, request):
        last = request["messages"][-1]
        delta, reason = {"content": "DONE"}, "stop"
        if last["role"] == "tool":
            self.results.append(last["content"])
        if again := last["role"] == "tool" and self.repeat_until not in last["content"]:
            time.sleep(2)
        if (again and len(self.results) < 10) or (last["role"] != "tool" and request.get("tools")):
            function = {"name": self.tool, "arguments": json.dumps(self.arguments)}
            call = {"index": 0, "id": f"c{len(self.results)}", "type": "function", "function": function}
            delta, reason = {"tool_calls": [call]}, "tool_calls"
        return [
            {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
            {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]},
            "[DONE]",
        ]

    def responses(self, request):
        last = request["input"][-1]
        if last.get("type") == "function_call_output":
            self.results.append(json.dumps(last["output"]))
            item = {
                "type": "message",
                "role": "assistant",
                "content": [{"type": "output_text", "text": "DONE"}],
            }
        else:
            namespace, name = self.tool
            item = {"type": "function_call", "call_id": "c0", "namespace": namespace, "name": name}
            item["arguments"] = json.dumps(self.arguments)
        return [
            {"type": "response.created", "response": {"id": "r"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "r"}},
        ]

    def generate_content(self, request):
        answers = [part for part in request["contents"][-1]["parts"] if "functionResponse" in part]
        self.results += map(json.dumps, answers)
        part = {"text": "DONE"} if answers else {"functionCall": {"name": self.tool, "args": self.arguments}}
        return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(200 if self.path.startswith("/page") else 404, "text/html", PAGE)

    def do_POST(self):
        model = self.server
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if self.path == "/official/messages":
            model.official_searches += 1
            return self._send(model.official_status, "application/json", json.dumps(OFFICIAL_ANSWER))
        protocols = {"/chat/completions": model.chat_completions, "/responses": model.responses}
        events = protocols.get(self.path, model.generate_content)(request)
        lines = (f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n" for event in events)
        return self._send(200, "text/event-stream", "".join(lines))

    def _send(self, status, content_type, text):
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.send_header("content-length", len(text.encode()))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass
