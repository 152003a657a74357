"""Throughput of the project's vLLM path against a bare `vllm.LLM.chat`, on the same prompts and engine settings.

    python perf/llm_throughput.py --model Qwen/Qwen3.8-27B --rows 2000

The prompts ask for paraphrases of the demo's questions. Each side loads its own engine, untimed, and warms it on one
prompt. The sides run in the order bare, ours, ours, bare, so that a drift in the machine's speed falls on both.
Ours includes the child process, the reply cache on disk and the check of every reply.
"""

import argparse
import json
import multiprocessing
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path

from raquel2_assets.benchmarks.loading import BUILTIN
from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.llm.backends.vllm_worker import load_engine, sampling_params
from raquel2_assets.llm.model import open_model
from raquel2_assets.llm.prompt import STRING, prompt, record
from raquel2_assets.llm.request import NO_THINKING, Request

TARGET = 0.9


def requests_for(rows: int) -> list[Request]:
    lines = BUILTIN["demo"].with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()
    questions = islice(cycle(json.loads(line)["question"] for line in lines), rows)
    # Numbered, so that no two are equal and the cache saves nothing.
    return [prompt("paraphrase", record(question=STRING), 64, question=f"{n}. {q}") for n, q in enumerate(questions)]


def bare(settings: ModelSettings, requests: list[Request]) -> tuple[float, int]:
    llm = load_engine(settings)
    for batch in (requests[:1], requests[1:]):
        start = time.perf_counter()
        outputs = llm.chat(
            [request.messages for request in batch],
            [sampling_params(request) for request in batch],
            use_tqdm=False,
            chat_template_kwargs=NO_THINKING,
        )
    seconds = time.perf_counter() - start
    # Otherwise this process would wait for ever on the engine's own.
    llm.llm_engine.engine_core.shutdown()
    return seconds, sum(len(output.outputs[0].token_ids) for output in outputs)


def bare_in_own_process(settings: ModelSettings, requests: list[Request]) -> tuple[float, int]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(bare, settings, requests).result()


def ours(settings: ModelSettings, requests: list[Request]) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as cache, open_model(settings, Path(cache)) as model:
        model.ask(requests[:1], "Warming up")
        model.take_usage()
        start = time.perf_counter()
        model.ask(requests[1:], "Timing")
        return time.perf_counter() - start, model.usage.reply_tokens


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", required=True)
    parser.add_argument("--rows", type=int, default=2000)
    parser.add_argument("--tensor-parallel-size", type=int, default=1)
    parser.add_argument("--gpu-memory-utilization", type=float, default=0.9)
    parser.add_argument("--enforce-eager", action="store_true")
    options = vars(parser.parse_args())
    rows = options.pop("rows")
    settings = ModelSettings(name=options.pop("model"), backend="vllm", **options)
    requests = requests_for(rows + 1)

    runs = [(side, *side(settings, requests)) for side in (bare_in_own_process, ours, ours, bare_in_own_process)]
    for side, seconds, tokens in runs:
        name = "ours" if side is ours else "bare"
        print(f"{name}: {seconds:.1f} s, {rows / seconds:.2f} requests/s, {tokens / seconds:.0f} reply tokens/s")
    ratio = sum(s for side, s, _ in runs if side is not ours) / sum(s for side, s, _ in runs if side is ours)
    print(f"ours reaches {ratio:.1%} of the bare throughput (target {TARGET:.0%})")
    return ratio < TARGET


if __name__ == "__main__":
    sys.exit(main())
