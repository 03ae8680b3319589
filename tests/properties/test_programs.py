"""Any program is read without a crash, and a comment is never taken for an edit."""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.ecosystems.operators.doubts import compare_files
from bot.ecosystems.operators.reader import read_operator
from bot.ecosystems.pulumi.planning.pairing import pair_programs
from bot.ecosystems.pulumi.reading.reader import read_programs
from bot.git.repository import Repository
from bot.git.snapshot import Snapshot
from tests.properties.grammars import statements
from tests.support.pulumi import ENTRIES, in_memory, project

SEEDS = st.lists(st.integers(0, 2**32), min_size=5, max_size=5, unique=True)
OPERATORS = {
    "go": (
        "build.go",
        'package a\nimport corev1 "k8s.io/api/core/v1"\n'
        "func a(b T) any {\n_ = corev1.Pod{ObjectMeta: b}\n%s}\n",
    ),
    "rust": (
        "build.rs",
        "use k8s_openapi::api::core::v1::Service;\nfn a(b: T) {\nlet c = ObjectMeta {};\n%s}\n",
    ),
}


@pytest.fixture(scope="module")
def empty(change):
    return Snapshot(Repository(change({"README": "a"}, {"README": "b"}).repo.folder), None)


@pytest.mark.parametrize("runtime", ENTRIES)
@given(seeds=SEEDS)
def test_a_pulumi_program(empty, runtime, seeds):
    path, comment = ENTRIES[runtime], "# why\n" if runtime == "python" else "// why\n"
    for seed in seeds:
        files = project(runtime, statements(runtime, Random(seed)))
        programs = read_programs(*in_memory(empty, files, {path: comment + files[path]}))
        paired = pair_programs(programs)

        assert (programs.head.failures, paired.doubts) == ({}, []), files[path]
        assert paired.changes
        assert not any(change.is_edit for change in paired.changes), files[path]


@pytest.mark.parametrize("language", OPERATORS)
@given(seeds=SEEDS)
def test_an_operator(empty, language, seeds):
    path, frame = OPERATORS[language]
    for seed in seeds:
        code = frame % statements(language, Random(seed))
        old, new, changed = in_memory(empty, {path: code}, {path: f"// why\n{code}"})
        before, after = (
            [obj.body for obj in read_operator(path, blob, shop.contents)]
            for shop in (old, new)
            for _, blob in shop.contents.read([path])
        )

        assert compare_files(old, new, changed, ()).unchecked == [], code
        assert repr(before) == repr(after), code
