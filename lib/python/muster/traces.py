"""Event logs, as columns and as the commands' answers."""

from __future__ import annotations

import importlib
import json
from typing import Any, Sequence

from ._arrow import capsule_of, columns_in
from ._bridge import Error, Object, numbers, texts, word
from ._options import Paths, inputs_of, options_of, text_of


def as_list(names: str | Sequence[str]) -> list[str]:
    return [name.strip() for name in names.split(",")] if isinstance(names, str) else list(names)


class Rows:
    """Rows that are read in batches whenever they are asked for. pandas, Polars, DuckDB and pyarrow take them."""

    def __init__(self, trace: Object, words: list[bytes]) -> None:
        self._trace, self._words = trace, words
        self.columns = trace.call("columns", words).texts()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return capsule_of(self._trace.call("stream", self._words).number())

    def to_pandas(self) -> Any:
        """A DataFrame of all the rows, whose names are categories."""
        pandas = importlib.import_module("pandas")
        address = self._trace.call("stream", self._words).number()
        owner = capsule_of(address)
        columns = columns_in(address)
        del owner
        self._trace.call("remarks")
        return pandas.DataFrame({column.name: column.for_pandas(pandas) for column in columns}, copy=False)

    def __repr__(self) -> str:
        return f"<muster.Rows {', '.join(self.columns)}>"


class Trace:
    """Any inputs of the trace commands, as one. Its methods take the options of a FILTER as keywords.

    Times are nanoseconds, also where an integer is given; a float is seconds, and a text is as it would be typed.
    """

    def __init__(self, inputs: list[str], options: list[str]) -> None:
        self._arguments = inputs, options
        self._object = Object()
        answer = self._object.call("open_trace", [texts(inputs), texts(options)])
        self.ranks = answer.numbers()
        self.event_count, start, end = answer.numbers()
        #: The times of the first and the last event.
        self.start, self.end = (start, end) if self.event_count else (None, None)
        self.attrs: dict[str, Any] = json.loads(answer.text())
        # Arrow wants valid UTF-8.
        self._object.call("take_texts", [texts(answer.texts()) for _ in range(4)])

    def _rows(self, kind: str, columns: str | Sequence[str], choice: dict[str, Any], depth: int | None = None,
              min_duration: int | float | str = 0) -> Rows:
        if depth is not None and depth < 0:
            raise Error("depth: counts from 0")
        if kind != "events" and choice.get("kind") is not None:
            raise Error(f"kind chooses events, so it does not go with {kind}()")
        return Rows(self._object, [word(kind), texts(options_of(choice)), texts(as_list(columns)),
                                   numbers(-1 if depth is None else depth),
                                   word(text_of("min-duration", min_duration))])

    def events(self, *, columns: str | Sequence[str] = (), depth: int | None = None, **choice: Any) -> Rows:
        """The rows of `muster trace cat`."""
        return self._rows("events", columns, choice, depth)

    def states(self, *, columns: str | Sequence[str] = (), depth: int | None = None,
               min_duration: int | float | str = 0, **choice: Any) -> Rows:
        """The rows of `muster trace cat --states`."""
        return self._rows("states", columns, choice, depth, min_duration)

    def messages(self, *, columns: str | Sequence[str] = (), **choice: Any) -> Rows:
        """The rows of `muster trace cat --messages`."""
        return self._rows("messages", columns, choice)

    def stats(self, by: str | Sequence[str] = "", *, step_name: str | Sequence[str] = (),
              **choice: Any) -> dict[str, Any]:
        """The document of `muster trace stats --json`."""
        steps = [step_name] if isinstance(step_name, str) else step_name
        keys = ",".join(as_list(by)) or ("step" if steps else "name")
        answer = self._object.call("stats", [texts(options_of(choice)), word(keys), texts(steps)])
        return dict(json.loads(answer.text()))

    def waits(self, by: str = "cause", **choice: Any) -> dict[str, Any]:
        """The document of `muster trace waits --json`."""
        return dict(json.loads(self._object.call("waits", [texts(options_of(choice)), word(by)]).text()))

    def stuck(self) -> dict[str, Any]:
        """As `muster.stuck`, which reads the inputs anew."""
        return _diagnosis(*self._arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return Trace, self._arguments

    def __repr__(self) -> str:
        return f"<muster.Trace of {len(self.ranks)} ranks and {self.event_count} events>"


def _diagnosis(inputs: list[str], options: list[str]) -> dict[str, Any]:
    return dict(json.loads(Object().call("stuck", [texts(inputs), texts(options)]).text()))


def open_trace(paths: Paths, **options: Any) -> Trace:
    """Opens any inputs of the trace commands: a path, a glob or a list. Their options are the keywords."""
    return Trace(inputs_of(paths), options_of(options))


def stuck(paths: Paths, **options: Any) -> dict[str, Any]:
    """The document of `muster trace stuck --json`: why a job hangs or has died. Its logs need no `salvage`."""
    return _diagnosis(inputs_of(paths), options_of(options))
