import numpy as np
import pytest

from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.formats import csv_numbers


@pytest.fixture
def read(tmp_path):
    def read(content, dtype="float32", columns=2):
        file = tmp_path / "table.csv"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        table = csv_numbers.Table(file, columns, np.dtype(dtype), True)
        return np.concatenate(list(table)).tolist()

    return read


@pytest.mark.parametrize(
    "content",
    [
        "1.5,-2\n3,4e1\n",
        "\ufeff1.5,-2\r\n3,40",
        "1.5,-2\r3,40\r",
        "width,height\n1.5,-2\n3,40\n",
        '"a;b",c\n"1.5", "-2"\n 3 , 40 \n',
        "Größe;Höhe, netto\n1,5;-2\n\n3;40;\n;;\n".encode("cp1252"),
        "1.500;-2\n3;40.0\n",
        "1.500,-2\n3.000,40\n",
        "\n1.5\t-2\n3\t40\n",
        "Sizes in 2024\n,\nwidth,height\n+1.5,-2\n  \n3,40\n,\n",
        "sep=;\n1,5;\u22122\n3;40\n",
        "# 2 columns\n1.500000000000000000e+00 -2.0e+00\n3 40\n",
        "  1.5   -2\n  3.0   40 \n",
        "1.5|-2|\n3|40|\n",
        "a\tb\r\n1.5\t-2\r\n3\t40\r\n".encode("utf-16"),
        '"1,500",-2\n"3,0",40\n',
        "Table 1\n2024-01-05\nSales, 2024\n0-5,#2\n1.5,-2\n3,40\n",
        '"width\n(cm)","height\n(cm)"\n1.5,-2\n3,40\n',
        "sep=:\n1.5:-2\n3:40\n",
        "1.5,\t-2\n3,\t40\n",
        "1,5 -2\n3 40\n",
        "# 1,2\n1.5,-2\n#\n3,40\n# the end\n",
    ],
)
def test_forms_of_one_table(read, content):
    assert read(content) == [[1.5, -2], [3, 40]]


def test_a_single_column(read):
    assert read("sep=;\nMy labels\ny\n1\n2.5\n", columns=1) == [[1], [2.5]]
    with pytest.raises(MXNetError, match="line 2: '1,5' may be two values, or have a decimal"):
        read("y\n1,5\n", columns=1)


def test_pieces_change_neither_the_rows_nor_the_line_of_a_fault(read, monkeypatch):
    text = "a,b\r\n" + "".join(f"{n},{-n}\r\n" for n in range(40))
    for size in range(12, 40):
        monkeypatch.setattr(csv_numbers, "_PIECE", size)
        assert read(text + ",\r\n" * 30) == [[n, -n] for n in range(40)]
        with pytest.raises(MXNetError, match="line 43, column 2"):
            read(text + "\r\n1,x\r\n")
        with pytest.raises(MXNetError, match="line 42: all values"):
            read(text + ",\r\n" * 30 + "1,2")


def test_the_ends_of_a_range_are_numbers(read):
    assert read("65519,-inf", "float16") == [[65504, -np.inf]]


def test_large_integers_are_exact(read):
    assert read(f"{2**62 + 1},2.0", "int64") == [[2**62 + 1, 2]]


@pytest.mark.parametrize(
    ("content", "dtype", "cause"),
    [
        ("1,2\n\n3\n", "float32", "line 3: a sample has 2 values, but the row 1"),
        ("1,2\n,4\n", "float32", "line 2, column 1: a value is missing"),
        ("1,n/a\n3,4\n", "float32", "line 1, column 2: a value is missing"),
        ("a,b\n1,2\ntotal,all\n", "float32", "line 3, column 1: 'total'"),
        ("1;2\n1,234;5\n", "float32", "line 2: '1,234' may have a decimal or a"),
        ("1;2\n3.000;5\n", "float32", "line 2: '3.000' may have a decimal or a"),
        ("1,5\t2.000\n", "float32", "line 1: '2.000' may have a decimal or a thousands point"),
        ("1,65520\n", "float16", "column 2: '65520' is no float16 number"),
        ("1,-1e39\n", "float32", "column 2: '-1e39' is no float32 number"),
        ("1,1e999\n", "float64", "column 2: '1e999' is no float64 number"),
        ("1,2.5\n", "int32", "column 2: '2.5' is no int32 number"),
        ("1,256\n", "uint8", "column 2: '256' is no uint8 number"),
        ("1,2\n,\n5,6\n", "float32", "line 2: all values of this row are missing"),
        ("a\tb\n\t\n5\t6\n", "float32", "line 2: all values of this row are missing"),
        ("a,b\n\\N,\\N\n3,4\n", "float32", "line 2, column 1: a value is missing"),
        ("a,b\n1kg,2kg\n3,4\n", "float32", "line 2, column 1: '1kg' is no number"),
        ("a;b\n1,5;cat\n2,5;dog\n", "float32", "line 2, column 2: 'cat' is no number"),
        ("a,b\ncat,1\ndog,2\n", "float32", "line 2, column 1: 'cat' is no number"),
        ("NA,NA\n3,4\n", "float32", "line 1, column 1: a value is missing"),
        ("$1,$2\n3,4\n", "float32", "line 1, column 1: '.1' is no number"),
        ('"1,234.5",2\n', "float32", "line 1, column 1: '1,234.5' has thousands separators"),
        ("1;2\n1 234,5;2\n", "float32", "line 2, column 1: '1 234,5' has thousands separators"),
        ('1,2\n3,"4\n', "float32", "line 2: a quote is not closed"),
        ("1,nan\n", "int32", "column 2: 'nan' is no int32 number"),
        (f"1,{2**63}\n", "int64", "is no int64 number"),
        (b"PK\3\4\x14\0\0\0", "float32", "line 1: this is not text"),
    ],
)
def test_mistakes_name_their_line(read, content, dtype, cause):
    with pytest.raises(MXNetError, match=cause):
        read(content, dtype)
