import asyncio

import pytest

from wardkeep.sse import StreamEvent, read_events

STREAM = "\ufeff: hello\nevent: message\nid: 1\ndata: {\ndata:  é\u2028}\n\ndata\n\ndata: cut short".encode()


@pytest.mark.parametrize("ending", [b"\n", b"\r", b"\r\n"])
@pytest.mark.parametrize("size", [1, 7, 1000])
def test_stream_reads_the_same_however_it_is_cut_and_its_lines_end(ending, size):
    async def chunks():
        content = STREAM.replace(b"\n", ending)
        for start in range(0, len(content), size):
            yield content[start : start + size]

    async def read():
        return [event async for event in read_events(chunks())]

    message = StreamEvent("{\n é\u2028}".encode(), (b"event: message", b"id: 1"))
    assert asyncio.run(read()) == [StreamEvent(None, (b": hello",)), message, StreamEvent(b"")]
