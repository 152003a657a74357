"""Real models of a few thousand random weights, with a token for each byte. They need Torch, and no network."""

import pytest

TEMPLATE = (
    "{{ bos_token }}{% if strftime_now is defined %}{{ strftime_now('%Y-%m-%d') }}{% endif %}"
    "{% for m in messages %}[{{ m.role }}]{{ m.content }}{% endfor %}[reply]"
)


def needs_torch():
    for module in ("torch", "transformers", "llguidance", "peft"):
        pytest.importorskip(module, reason=f"{module} is not installed; see the extra 'transformers'")


def tokenizer(template=TEMPLATE):
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors
    from transformers import PreTrainedTokenizerFast

    # Encoded with the prompt, an answer's space would merge into the colon before it.
    pieces = ["<s>", "</s>", *sorted(pre_tokenizers.ByteLevel.alphabet()), ":Ġ"]
    inner = Tokenizer(models.BPE({piece: at for at, piece in enumerate(pieces)}, [(":", "Ġ")]))
    inner.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    inner.decoder = decoders.ByteLevel()
    inner.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 0)])
    return PreTrainedTokenizerFast(tokenizer_object=inner, bos_token="<s>", eos_token="</s>", chat_template=template)


def save_model(folder, seed=0, kind="llama", template=TEMPLATE, **generation):
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    torch.manual_seed(seed)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2, "max_position_embeddings": 512}
    heads = {"num_attention_heads": 2, "num_key_value_heads": 2}
    tokens = {"vocab_size": 259, "bos_token_id": 0, "eos_token_id": 1, "pad_token_id": None}
    model = AutoModelForCausalLM.from_config(
        AutoConfig.for_model(kind, initializer_range=0.5, **sizes, **heads, **tokens)
    )
    # So many end tokens that replies end at different steps.
    model.generation_config.update(eos_token_id=[1, *range(100, 130)], **generation)
    model.save_pretrained(folder)
    tokenizer(template).save_pretrained(folder)
    return folder


def save_adapter(folder, base, seed=0, modules=("q_proj", "v_proj")):
    import torch
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModelForCausalLM

    torch.manual_seed(seed)
    config = LoraConfig(r=4, lora_alpha=64, target_modules=list(modules), init_lora_weights=False)
    get_peft_model(AutoModelForCausalLM.from_pretrained(base), config).save_pretrained(folder)
    return folder
