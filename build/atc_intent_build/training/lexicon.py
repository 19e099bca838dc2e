"""The bundled vocabulary, in which every word of the corpus is one token, and its pretrained vectors."""

import re
import string
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, models, processors
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

from atc_intent.callsigns.telephony import bundled_rows
from atc_intent.values.numbers import ALPHABET, NUMBER_WORDS
from atc_intent.words import PUNCTUATION, split_words
from atc_intent_build.corpus.generator import FOLDER
from atc_intent_build.corpus.noise import noise_words

MEANING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_SPECIAL = ("[PAD]", "[UNK]", "[CLS]", "[SEP]")
_COMMON_WORDS, _COMMON_ENDINGS = 3500, 700
_LABELS = re.compile(r"\[[\w.]+|\{[\w/]+|^[CPU] |^#.*", re.MULTILINE)
# Words that the corpus uses no more often than this are everyday speech, not phraseology.
_RARE = 12


@dataclass
class Lexicon:
    tokenizer: Tokenizer
    vectors: Tensor
    # For each token, others that may stand in for it in training; itself where none may.
    stand_ins: Tensor

    def save(self, folder: Path) -> None:
        self.tokenizer.save(str(folder / "tokenizer.json"))
        save_file({"vectors": self.vectors, "stand_ins": self.stand_ins}, folder / "vectors.safetensors")

    @staticmethod
    def is_saved(folder: Path) -> bool:
        return (folder / "vectors.safetensors").exists()

    @classmethod
    def load(cls, folder: Path) -> "Lexicon":
        return cls(Tokenizer.from_file(str(folder / "tokenizer.json")), **load_file(folder / "vectors.safetensors"))


def _counted(texts: list[str]) -> Counter[str]:
    return Counter(key for text in texts for key in split_words(text).keys if not key[-1].isdecimal())


def build_lexicon() -> Lexicon:
    said = _counted([_LABELS.sub(" ", path.read_text("utf-8")) for path in sorted(FOLDER.glob("*/*/*.txt"))])
    named = _counted([path.read_text("utf-8") for path in sorted(FOLDER.glob("names/*.txt"))])
    named += _counted([name for _, name in bundled_rows()])
    # BERT's vocabulary is in order of frequency.
    english = [
        token for token, _ in sorted(AutoTokenizer.from_pretrained(ENGLISH_MODEL).vocab.items(), key=lambda t: t[1])
    ]
    common = [token for token in english if re.fullmatch("[a-z]{2,}", token)][:_COMMON_WORDS]
    endings = [token for token in english if re.fullmatch("##[a-z]{2,3}", token)][:_COMMON_ENDINGS]
    characters = string.ascii_lowercase + string.digits + ".'"
    fixed = [*sorted(NUMBER_WORDS | PUNCTUATION), *ALPHABET, *characters, *noise_words(), *"左右中米秒每度型"]
    tokens = [*_SPECIAL, *fixed, *(f"##{c}" for c in characters), *endings, *said, *named, *common]
    vocabulary = {token: index for index, token in enumerate(dict.fromkeys(tokens))}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", vocabulary["[SEP]"]), ("[CLS]", vocabulary["[CLS]"]))

    vectors = _meanings(list(vocabulary))
    everyday = [
        index
        for token, index in vocabulary.items()
        if token.isascii() and token[0].isalpha() and len(token) > 3 and said[token] <= _RARE
        if token not in fixed and (token in said or token not in named)
    ]
    stand_ins = torch.arange(len(vocabulary))[:, None].repeat(1, 6)
    stand_ins[everyday] = torch.tensor(everyday)[(vectors[everyday] @ vectors[everyday].T).topk(7).indices[:, 1:]]
    return Lexicon(tokenizer, vectors, stand_ins)


@torch.inference_mode()
def _meanings(tokens: list[str]) -> Tensor:
    """Unit vectors from a multilingual encoder, with their principal components first."""
    tokenizer, model = AutoTokenizer.from_pretrained(MEANING_MODEL), AutoModel.from_pretrained(MEANING_MODEL)
    pooled = []
    for start in range(0, len(tokens), 256):
        inputs = tokenizer(
            [token.lstrip("#") for token in tokens[start : start + 256]], padding=True, return_tensors="pt"
        )
        mask = inputs["attention_mask"][..., None]
        pooled.append((model(**inputs).last_hidden_state * mask).sum(1) / mask.sum(1))
    vectors = torch.nn.functional.normalize(torch.cat(pooled))
    axes, strengths, _ = torch.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    return torch.nn.functional.normalize(axes * strengths.sqrt()).contiguous()


def word_vectors(lexicon: Lexicon, width: int) -> Tensor:
    """Starting embeddings of unit variance. Noise parts the words that mean nearly the same, as left and right do."""
    meanings = torch.nn.functional.normalize(lexicon.vectors[:, :width]) * width**0.5
    is_word = torch.tensor(
        [not str(lexicon.tokenizer.id_to_token(i)).startswith(("#", "[")) for i in range(len(meanings))]
    )
    noise = torch.where(is_word, 0.2, 1.0)[:, None]
    return meanings * (1 - noise**2).sqrt() + torch.randn_like(meanings) * noise
