"""An agent of your own, which searches its files with a tool before it reports.

OPENAI_BASE_URL=http://localhost:8000/v1 deliberate run --model examples/searcher.py:Searcher
"""

import json
import os

import openai

from deliberation import Answer

SEARCH = {
    "name": "search",
    "description": "The lines of your source files that hold some text.",
    "parameters": {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
}


class Searcher:
    def __init__(self, model="qwen3-8b", steps=4):
        self.model, self.steps = model, steps
        key = os.environ.get("OPENAI_API_KEY", "no-key")
        self.client = openai.OpenAI(base_url=os.environ["OPENAI_BASE_URL"], api_key=key)

    def answer(self, question):
        messages = [{"role": message.role, "content": message.text} for message in question.messages]
        usages = []

        def ask(**options):
            reply = self.client.chat.completions.create(
                model=self.model, messages=messages, seed=question.seed, **options
            )
            usages.append(reply.usage)
            return reply.choices[0].message

        for _ in range(self.steps):
            message = ask(tools=[{"type": "function", "function": SEARCH}])
            if not message.tool_calls:
                break
            messages.append(message.to_dict())
            for call in message.tool_calls:
                found = search(question.files, json.loads(call.function.arguments)["text"])
                messages.append({"role": "tool", "tool_call_id": call.id, "content": found})
        schema = {"name": "report", "strict": True, "schema": question.schema}
        report = ask(response_format={"type": "json_schema", "json_schema": schema}).content
        return Answer(report, sum(u.prompt_tokens for u in usages), sum(u.completion_tokens for u in usages))


def search(files, text):
    lines = [(name, line) for name, source in files.items() for line in source.splitlines()]
    return "\n".join(f"{name}: {line}" for name, line in lines if text in line) or "Nothing found."
