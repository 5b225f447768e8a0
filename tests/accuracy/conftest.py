import pytest

HEADER = "cough,thin,anaemia,tb"


@pytest.fixture
def table(tmp_path):
    """A file with each row as often as it says."""

    def write(rows, header=HEADER, name="register.csv"):
        counted = rows if isinstance(rows, dict) else dict.fromkeys(rows, 1)
        lines = [header, *(row for row, times in counted.items() for _ in range(times))]
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / name

    return write
