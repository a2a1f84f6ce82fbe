"""Lag from offsets and record batches."""

import random

import pytest
from kafka.record.default_records import DefaultRecordBatchBuilder

from metrics_adapter.sources.kafka.batches import Scan, extend
from metrics_adapter.sources.kafka.lag import measure, parse_ranges, scan_key, select
from weir_core.errors import InvalidError


def row(committed, start, end, earliest=False, watermark=None, scans=None):
    commits = {} if committed is None else {0: committed}
    return measure([0], commits, [start], [end], [watermark or end], scans or {}, earliest)[0]


def batch(base, times, producer=None, control=False, compression=0):
    builder = DefaultRecordBatchBuilder(2, compression, producer is not None, producer or -1, 0, 0, 1 << 20)
    for offset, time in times.items() if isinstance(times, dict) else enumerate(times):
        builder.append(offset, time, None, b"value" * 20, [])
    data = builder.build()
    data[:8] = base.to_bytes(8)
    data[22] |= 0x20 * control
    return bytes(data)


@pytest.mark.parametrize(
    ("committed", "start", "end", "earliest", "lag"),
    [
        (10_450, 0, 10_480, False, 30),
        (None, 80_000, 80_000, True, 0),
        (None, 79_950, 80_000, True, 50),
        (None, 0, 600_000, False, 0),
        (100, 79_950, 80_000, False, 50),
        (900, 0, 500, True, 0),
    ],
)
def test_lag_from_offsets(committed, start, end, earliest, lag):
    assert row(committed, start, end, earliest).lag == lag


def test_an_open_transaction_is_held_and_not_lag():
    held = row(700, 0, 700, watermark=2500)
    assert (held.lag, held.held) == (0, 1800)


def test_offsets_past_a_scan_count_as_records():
    assert [row(500, 0, end, scans={scan_key(0, 500): Scan(501)}).lag for end in (501, 502)] == [0, 1]


def test_a_compacted_batch_counts_its_survivors():
    scan = extend(Scan(0), batch(1000, {0: 5000, 400: 6000, 999: 7000}), [], 2000)
    assert (scan.upto, scan.records, scan.oldest, scan.gaps) == (2000, 3, 5, True)


def test_a_compressed_batch_is_dated_by_its_first_record():
    scan = extend(Scan(1), batch(0, [5000, 6000, 7000], compression=1), [], 3)
    assert (scan.records, scan.oldest) == (2, 5)


def random_log(rng):
    """Interleaved transactions and plain records: the batches, the aborts, and the time of each committed record."""
    batches, aborts, visible, pending, offset = [], [], {}, {}, 0
    for step in range(40):
        producer = rng.choice([None, 1, 2]) if step < 38 else step - 37
        if producer in pending and (step >= 38 or rng.random() < 0.5):
            records = pending.pop(producer)
            if rng.random() < 0.5:
                aborts.append((min(records), producer, offset))
            else:
                visible |= records
            batches.append((offset, batch(offset, [1], producer, control=True)))
            offset += 1
        elif step < 38:
            records = {offset + index: rng.randrange(1, 10**12) for index in range(rng.randint(1, 4))}
            (visible if producer is None else pending.setdefault(producer, {})).update(records)
            batches.append((max(records), batch(offset, list(records.values()), producer)))
            offset += len(records)
    return batches, aborts, visible, offset


@pytest.mark.parametrize("seed", range(40))
def test_a_scan_in_any_pieces_counts_what_a_consumer_gets(seed):
    rng = random.Random(seed)
    batches, aborts, visible, end = random_log(rng)
    for position in rng.sample(range(end), 8):
        unread = sorted(offset for offset in visible if offset >= position)
        scan = Scan(position)
        while scan.upto < end:
            data = b"".join(data for last, data in batches if last >= scan.upto)[: rng.randrange(61, 3000)]
            if len(data) < 700:  # As a broker does, give the first batch whole.
                data = next(data for last, data in batches if last >= scan.upto)
            scan = extend(scan, data, [(first, who) for first, who, marker in aborts if marker >= scan.upto], end)
            assert len(unread) <= row(position, 0, end, scans={scan_key(0, position): scan}).lag <= end - position
        assert (scan.records, scan.oldest) == (len(unread), visible[unread[0]] / 1000 if unread else None)


@pytest.mark.parametrize("seed", range(5))
def test_damaged_batches_never_raise_or_count_past_the_end(seed):
    rng = random.Random(seed)
    batches, _, _, end = random_log(rng)
    for _ in range(100):
        data = bytearray(b"".join(data for _, data in batches[:3]))
        for _ in range(10):
            data[rng.randrange(len(data))] = rng.randrange(256)
        scan = extend(Scan(1), bytes(data), [], end)
        assert 0 <= scan.records < scan.upto <= end


def test_partition_ranges():
    assert select(10, parse_ranges(" 8-999999999, 0,3 , 8")) == [0, 3, 8, 9]
    for text in ("3-1", "", "1-", "-1", "a"):
        with pytest.raises(InvalidError):
            parse_ranges(text)
