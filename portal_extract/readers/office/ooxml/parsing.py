"""Parsing a part's XML in bounded memory, with strict namespaces renamed and mc:AlternateContent resolved."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain

from lxml import etree

from portal_extract.errors import DocumentError, over_limit, refusal
from portal_extract.readers.office.ooxml.budget import Budget
from portal_extract.readers.office.ooxml.markup import MC, Node, local_name
from portal_extract.reasons import Reason

_NODE_BYTES = 130  # what libxml2 spends on a tag or an attribute
_PARSER_DEPTH = 2048  # where libxml2 itself gives up
_STRICT = re.compile(rb"""(xmlns(?::[\w.-]+)?=["'])http://purl\.oclc\.org/ooxml/(\w+)/""")
_ALTERNATIVES = MC + "AlternateContent"
# Of Microsoft's extensions, only Word's emoji is better read from its fallback.
_UNDERSTOOD = re.compile(r"http://schemas\.(microsoft\.com|openxmlformats\.org)/(?!.*symex)|urn:schemas-microsoft-com:")


class XmlStream:
    """Iterating gives each child of the first `parent_tag`, then frees it. `finish` gives the rest of the tree."""

    def __init__(self, name: str, chunks: Iterator[bytes], parent_tag: str | None, budget: Budget) -> None:
        self._name = name
        self._chunks = _transitional(chunks)
        self._budget = budget
        self._held = 0
        self._root: Node | None = None
        self._parser = etree.XMLPullParser(
            events=("start",) if parent_tag else (),
            tag=parent_tag,
            resolve_entities=False,
            no_network=True,
            huge_tree=True,  # the configured limits apply instead of libxml2's
            remove_comments=True,
            remove_pis=True,
            collect_ids=False,
        )

    def __iter__(self) -> Iterator[Node]:
        parent = None
        for chunk in self._chunks:
            self._feed(chunk)
            for _, started in self._parser.read_events():
                parent = started if parent is None else parent
            if parent is not None and len(parent) > 1:
                self._check(parent)
                unfinished = set(parent[-1].iter(_ALTERNATIVES))
                _choose([node for node in parent.iter(_ALTERNATIVES) if node not in unfinished])
                yield from parent[:-1]
                del parent[:-1]
                self._held = 0
        root = self.finish()
        if parent is None:
            raise refusal(Reason.CORRUPT, f"{self._name} holds <{local_name(root)}> without the expected content")
        yield from parent

    def finish(self) -> Node:
        if self._root is None:
            for chunk in self._chunks:
                self._feed(chunk)
            try:
                self._root = self._parser.close()
            except etree.XMLSyntaxError as error:
                raise self._malformed(error) from None
            self._check(self._root)
            _choose(list(self._root.iter(_ALTERNATIVES)))
        return self._root

    def _feed(self, chunk: bytes) -> None:
        self._held += (chunk.count(b"<") + chunk.count(b'="')) * _NODE_BYTES
        self._budget.check(self._held, f"parsed, {self._name}")
        try:
            self._parser.feed(chunk)
        except etree.XMLSyntaxError as error:
            raise self._malformed(error) from None

    def _check(self, node: Node) -> None:
        tree = node.getroottree()
        if tree.docinfo.doctype:
            raise refusal(Reason.CORRUPT, f"{self._name} has a DOCTYPE, which Office files may not have")
        if _deeper_than(min(self._budget.limits.nesting, _PARSER_DEPTH))(tree):
            raise self._too_deep()

    def _malformed(self, error: etree.XMLSyntaxError) -> DocumentError:
        if "Excessive depth" in str(error):
            return self._too_deep()
        return refusal(Reason.CORRUPT, f"{self._name} is not well-formed XML: {error.msg}")

    def _too_deep(self) -> DocumentError:
        return over_limit("nesting", min(self._budget.limits.nesting, _PARSER_DEPTH), f"{self._name} nests too deeply")


@cache
def _deeper_than(depth: int) -> etree.XPath:
    return etree.XPath(f"boolean({'/*' * (depth + 1)})")


def _transitional(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Rename the namespaces of a strict part, which differs in little else."""
    first = next(chunks, b"")
    if not _STRICT.search(first, 0, 8192):
        yield from chain([first], chunks)
        return
    rest = b""
    for chunk in chain([first], chunks):
        whole, bracket, after = chunk.rpartition(b">")  # a declaration may lie across two chunks
        if bracket:
            yield _STRICT.sub(rb"\1http://schemas.openxmlformats.org/\2/2006/", rest + whole + bracket)
            rest = b""
        rest += after
    yield rest


def _choose(alternatives: list[Node]) -> None:
    """Put in the place of each mc:AlternateContent the branch that Office shows."""
    for node in alternatives:
        parent = node.getparent()
        if parent is not None:
            for child in list(next(filter(_is_understood, node), ())):
                node.addprevious(child)
            parent.remove(node)


def _is_understood(branch: Node) -> bool:
    return all(_UNDERSTOOD.match(branch.nsmap.get(prefix, "")) for prefix in branch.get("Requires", "").split())
