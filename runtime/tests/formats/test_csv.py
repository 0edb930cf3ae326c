import numpy as np
import pytest

from mxloom_runtime.errors import MXNetError
from mxloom_runtime.formats import csv_numbers


@pytest.fixture
def read(tmp_path):
    def read(content, dtype="float32"):
        file = tmp_path / "table.csv"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return csv_numbers.read(file, 2, np.dtype(dtype)).tolist()

    return read


@pytest.mark.parametrize(
    "content",
    [
        "1.5,-2\n3,4e1\n",
        "\ufeff1.5,-2\r\n3,40",
        "1.5,-2\r3,40\r",
        "width,height\n1.5,-2\n3,40\n",
        '"a;b",c\n"1.5", "-2"\n 3 , 40 \n',
        "Größe;Höhe, netto\n1,5;-2\n;\n\n3;40;\n;;\n".encode("cp1252"),
        "1.500;-2\n3;40.0\n",
        "1.500,-2\n3.000,40\n",
        "\n1.5\t-2\n3\t40\n",
        '"1,500",-2\n"3,0",40\n',
    ],
)
def test_forms_of_one_table(read, content):
    assert read(content) == [[1.5, -2], [3, 40]]


def test_the_ends_of_a_range_are_numbers(read):
    assert read("65519,-inf", "float16") == [[65504, -np.inf]]


def test_large_integers_are_exact(read):
    assert read(f"{2**62 + 1},2.0", "int64") == [[2**62 + 1, 2]]


@pytest.mark.parametrize(
    ("content", "dtype", "cause"),
    [
        ("1,2\n\n3\n", "float32", "line 3: a sample has 2 values, but the row 1"),
        ("1,2\n,4\n", "float32", "line 2, column 1: '' is no float32 number"),
        ("1,n/a\n3,4\n", "float32", "line 1, column 2: 'n/a'"),
        ("a,b\n1,2\ntotal,all\n", "float32", "line 3, column 1: 'total'"),
        ("1;2\n1,234;5\n", "float32", "line 2, column 1: '1,234' may have a decimal or a"),
        ("1;2\n3.000;5\n", "float32", "line 2, column 1: '3.000' may have a decimal or a"),
        ("1,5\t2.000\n", "float32", "column 2: '2.000' may have a decimal or a thousands point"),
        ("1,65520\n", "float16", "column 2: '65520' is no float16 number"),
        ("1,-1e39\n", "float32", "column 2: '-1e39' is no float32 number"),
        ("1,1e999\n", "float64", "column 2: '1e999' is no float64 number"),
        ("1,2.5\n", "int32", "column 2: '2.5' is no int32 number"),
        ("1,256\n", "uint8", "column 2: '256' is no uint8 number"),
        ("1,2\n".encode("utf-16"), "float32", "line 1: this is not UTF-8"),
    ],
)
def test_mistakes_name_their_line(read, content, dtype, cause):
    with pytest.raises(MXNetError, match=cause):
        read(content, dtype)
