"""The ways to run a model. Each is imported only when it is started."""

from importlib.util import find_spec

from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.llm.request import Backend, ModelError

_MODULES = {"vllm": ("vllm",), "transformers": ("torch", "transformers", "llguidance")}


def start_backend(settings: ModelSettings) -> Backend:
    if settings.endpoints:
        from raquel2_assets.llm.backends.servers import Servers

        return Servers(settings)
    if _installed_extra(settings) == "vllm":
        from raquel2_assets.llm.backends.vllm_engine import VllmEngine

        return VllmEngine(settings)
    from raquel2_assets.llm.backends.transformers_model import TransformersModel

    return TransformersModel(settings)


def _installed_extra(settings: ModelSettings) -> str:
    wanted = list(_MODULES) if settings.backend == "auto" else [settings.backend]
    for extra in wanted:
        if all(map(find_spec, _MODULES[extra])):
            return extra
    commands = " or ".join(f'`pip install ".[{extra}]"`' for extra in wanted)
    raise ModelError(
        f"The cache lacks replies of {settings.name}, and nothing is installed to run it. "
        f"In the project's folder run {commands}, or pass --endpoint URL."
    )
