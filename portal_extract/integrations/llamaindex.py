"""A LlamaIndex reader."""

from collections.abc import Iterator

from portal_extract.integrations.loader import ChunkSource, metadata_of

try:
    from llama_index.core import Document
    from llama_index.core.readers.base import BaseReader
except ModuleNotFoundError as error:
    raise ImportError('PortalReader needs LlamaIndex: pip install "portal-extract[llamaindex]"') from error


class PortalReader(ChunkSource, BaseReader):
    """Gives a Document for each chunk. Its `text` is the chunk's `embedding_text`."""

    def lazy_load_data(self) -> Iterator[Document]:
        for chunk in self.chunks():
            metadata = metadata_of(chunk)
            yield Document(
                id_=chunk.id,
                text=chunk.embedding_text,
                metadata=metadata,
                # LlamaIndex would put the metadata before the text, which has its title and path already.
                excluded_embed_metadata_keys=list(metadata),
                # It counts what it shows the model against a node's size, and an Arabic link has hundreds of tokens.
                excluded_llm_metadata_keys=[name for name in metadata if name != "updated_at"],
            )
