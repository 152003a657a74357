"""The ways to run a model. Each is imported only when it is started."""

from raquel2_assets import extras
from raquel2_assets.benchmarks.model import ModelSettings
from raquel2_assets.llm.request import Backend, ModelError
from raquel2_assets.llm.weights import Adapter


def start_backend(settings: ModelSettings, adapter: Adapter | None = None) -> Backend:
    backend = backend_name(settings, adapter)
    if backend == "server":
        from raquel2_assets.llm.backends.servers import Servers

        return Servers(settings)
    if backend == "vllm":
        from raquel2_assets.llm.backends.vllm_engine import VllmEngine

        return VllmEngine(settings, adapter)
    from raquel2_assets.llm.backends.transformers_model import TransformersModel

    return TransformersModel(settings, adapter)


def backend_name(settings: ModelSettings, adapter: Adapter | None = None) -> str:
    if settings.endpoints:
        return "server"
    wanted = ["vllm", "transformers"] if settings.backend == "auto" else [settings.backend]
    if adapter and not adapter.runs_in_vllm:
        if settings.backend == "vllm":
            raise ModelError(
                f"vLLM would apply only part of the adapter {adapter.folder}, which is more than plain LoRA on the "
                "inner layers. Pass --backend transformers, or merge it into its base."
            )
        wanted = ["transformers"]
    if installed := next(filter(extras.is_installed, wanted), None):
        return installed
    commands = " or ".join(f"`{extras.install_command(extra)}`" for extra in wanted)
    raise ModelError(
        f"Nothing is installed to run {settings.name}. Pass --endpoint URL, or in the checkout run {commands}."
    )
