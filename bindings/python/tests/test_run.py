import _thread
import threading

import numpy as np
import pytest

import asfermi


@pytest.fixture
def arrays():
    return np.random.default_rng(1).standard_normal((3, 100), dtype=np.float32)


def test_a_source_and_its_cubin_give_numpys_result(vector_add, arrays):
    a, b, c = arrays
    asfermi.run(vector_add, "vector_add", a, b, c, 100, grid=2, block=64)
    assert c.tobytes() == (a + b).tobytes()
    asfermi.run(asfermi.assemble(vector_add), "vector_add", a, a, c, np.int32(100), block=(128, 1))
    assert c.tobytes() == (a + a).tobytes()


def test_strides_and_byte_order_do_not_matter(vector_add, arrays):
    a, b, c = arrays
    odd = c[1::2].copy()
    asfermi.run(vector_add, "vector_add", a[::-2], b.astype(">f4"), c[::2], 50, block=50)
    assert (c[::2] == a[::-2] + b[:50]).all() and (c[1::2] == odd).all()


def test_a_fault_names_its_line_and_changes_no_array(vector_add, arrays):
    before = arrays.copy()
    with pytest.raises(asfermi.AsfermiError) as caught:
        asfermi.run(vector_add, "vector_add", *arrays, 101, block=128)
    assert vector_add.read_text().splitlines()[caught.value.diagnostics[0].line - 1].startswith("LD ")
    assert (arrays == before).all()


def test_bad_arguments_are_refused(vector_add, arrays):
    a, b, c = arrays
    for arguments, error, cause in [
        ((a, b, c), asfermi.AsfermiError, "parameters"),
        ((a, b, [0.0], 1), TypeError, "argument 3"),
        ((a, b, c, 1 << 32), OverflowError, "too big"),
        ((a, b, a[1:], 1), ValueError, "share memory"),
        ((a, b, np.broadcast_to(c, 100), 1), ValueError, "read-only"),
    ]:
        with pytest.raises(error, match=cause):
            asfermi.run(vector_add, "vector_add", *arguments, block=1)


def test_other_threads_run_meanwhile_and_can_interrupt():
    endless = "!Kernel spin\n!Label again\nIADD R0, R0, 1\nBRA !again\n!EndKernel"
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, _thread.interrupt_main).start()
        asfermi.run(endless, "spin", block=1, checks=False, max_steps=2**63)
