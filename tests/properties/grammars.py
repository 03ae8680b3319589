"""Programs that are drawn from a small grammar of each language.

In a production, `EXPR`, `STMT`, `PATTERN` and `NAME` stand for a part. A list's first two
productions lead to no part of their own sort, so they can end the recursion.
"""

import re

_NAMES = ["a", "b", "c"]
_PART = re.compile("EXPR|STMT|PATTERN|NAME")


def _productions(**parts):
    lists = {part: re.split(r"\s+¦\s+", text.strip()) for part, text in parts.items()}
    return lists | {"NAME": _NAMES}


GRAMMARS = {
    "nodejs": _productions(
        EXPR=r"""
            NAME ¦ "x" ¦ 2 ¦ null ¦ process.env.A ¦ [EXPR, ...EXPR] ¦ ({a: EXPR, ...EXPR, b})
            ¦ ({[EXPR]: EXPR, get c() { STMT }, *m(PATTERN) { STMT }}) ¦ `x${EXPR}` ¦ (EXPR).NAME
            ¦ (EXPR)?.[EXPR] ¦ NAME(EXPR, ...EXPR) ¦ new NAME(EXPR) ¦ ((PATTERN) => EXPR)
            ¦ (async function* (PATTERN, ...c) { yield* EXPR; }) ¦ (EXPR ? EXPR : EXPR)
            ¦ (EXPR + EXPR) ¦ (EXPR ?? EXPR) ¦ (EXPR && EXPR) ¦ (EXPR === EXPR) ¦ (!EXPR)
            ¦ (await EXPR) ¦ (EXPR as any) ¦ (EXPR).map((PATTERN) => EXPR) ¦ (EXPR).filter(EXPR)
            ¦ (EXPR).push(EXPR) ¦ (EXPR).apply(EXPR) ¦ Object.entries(EXPR) ¦ JSON.stringify(EXPR)
            ¦ Object.assign(EXPR, EXPR) ¦ pulumi.all([EXPR]) ¦ (class extends NAME { a = EXPR; })
            ¦ new aws.s3.Bucket(EXPR, EXPR, EXPR)
        """,
        PATTERN="NAME ¦ {a, b} ¦ [PATTERN, , ...c] ¦ {a: PATTERN = EXPR, ...b} ¦ {[EXPR]: PATTERN}",
        STMT="""
            new aws.s3.Bucket(EXPR, {bucket: EXPR}, {parent: EXPR}); ¦ var PATTERN = EXPR;
            ¦ STMT STMT ¦ (EXPR); ¦ NAME[EXPR] = EXPR; ¦ NAME.a ||= EXPR; ¦ delete NAME.a;
            ¦ if (EXPR) { STMT } else { STMT } ¦ for (const PATTERN of EXPR) { STMT continue; }
            ¦ for (let i = 0; i < EXPR; i++) { STMT } ¦ do { STMT } while (EXPR);
            ¦ switch (EXPR) { case EXPR: STMT break; default: STMT } ¦ if (EXPR) throw EXPR;
            ¦ try { STMT } catch (PATTERN) { STMT } finally { STMT }
            ¦ function NAME(PATTERN = EXPR) { STMT return EXPR; }
            ¦ function* NAME(PATTERN) { STMT yield EXPR; } ¦ enum E { a = 1, b }
            ¦ class NAME extends pulumi.ComponentResource {
                constructor(PATTERN) { super(a); STMT }
              }
        """,
    ),
    "python": _productions(
        EXPR="""
            NAME ¦ "x" ¦ 2 ¦ None ¦ b"x" ¦ os.environ["A"] ¦ [EXPR, *EXPR] ¦ (EXPR, EXPR)
            ¦ {"a": EXPR, EXPR: EXPR, **EXPR} ¦ {EXPR} ¦ f"x{NAME!r:>{NAME}}" ¦ (EXPR).NAME
            ¦ (EXPR)[EXPR] ¦ (EXPR)[1:] ¦ NAME(EXPR, *EXPR, a=EXPR, **EXPR) ¦ (NAME := EXPR)
            ¦ (lambda a, *b, c=EXPR: EXPR) ¦ (EXPR if EXPR else EXPR) ¦ (EXPR + EXPR)
            ¦ (EXPR % EXPR) ¦ (EXPR | EXPR) ¦ (EXPR or EXPR) ¦ (EXPR < EXPR in EXPR) ¦ (not EXPR)
            ¦ [EXPR for PATTERN in EXPR if EXPR] ¦ {EXPR: EXPR for PATTERN in EXPR} ¦ (yield EXPR)
            ¦ (EXPR).append(EXPR) ¦ (EXPR).update(EXPR) ¦ (EXPR).get(EXPR) ¦ (EXPR).format(EXPR)
            ¦ (EXPR).apply(EXPR) ¦ sorted(EXPR) ¦ enumerate(EXPR) ¦ range(EXPR) ¦ dict(EXPR)
            ¦ aws.s3.Bucket(EXPR, EXPR, opts=EXPR)
        """,
        PATTERN="NAME ¦ NAME.a ¦ (PATTERN, PATTERN) ¦ [PATTERN, *c] ¦ NAME[EXPR]",
        STMT="""
            aws.s3.Bucket(EXPR, bucket=EXPR) ¦ PATTERN = EXPR ¦ STMT\nSTMT ¦ (EXPR) ¦ NAME += EXPR
            ¦ del NAME[EXPR] ¦ if EXPR:\n STMT\nelif EXPR:\n raise EXPR\nelse:\n STMT
            ¦ for PATTERN in EXPR:\n STMT\n continue\nelse:\n STMT ¦ while EXPR:\n STMT\n break
            ¦ try:\n STMT\nexcept E as NAME:\n STMT\nfinally:\n STMT ¦ with EXPR as PATTERN:\n STMT
            ¦ match EXPR:\n case [a, {"b": c}] if EXPR:\n  STMT\n case "x" | 2:\n  STMT
            ¦ @NAME\ndef NAME(a, /, b: int = EXPR, **c):\n STMT\n return EXPR ¦ assert EXPR
            ¦ class NAME(NAME):\n c: str = EXPR\n def __init__(self, a):\n  STMT
        """,
    ),
    "go": _productions(
        EXPR="""
            NAME ¦ "x" ¦ 2 ¦ nil ¦ os.Getenv("A") ¦ ([]string{EXPR, EXPR}) ¦ (T{EXPR, EXPR})
            ¦ (map[string]any{"a": EXPR, EXPR: EXPR}) ¦ (&s3.BucketArgs{Bucket: EXPR}) ¦ (&NAME)
            ¦ ([]T{{A: EXPR}, {}}) ¦ (EXPR).A ¦ NAME[EXPR] ¦ NAME[1:] ¦ NAME.(string) ¦ (*EXPR)
            ¦ NAME(EXPR, NAME...) ¦ new(EXPR) ¦ new([]T) ¦ make(map[string]T) ¦ append(EXPR, EXPR)
            ¦ (func(a T, b ...int) (any, error) { STMT; return EXPR, nil }) ¦ (EXPR + EXPR)
            ¦ (EXPR && EXPR) ¦ (EXPR != EXPR) ¦ (!EXPR) ¦ (<-NAME) ¦ fmt.Sprintf("%s-%3d", EXPR)
            ¦ pulumi.String(EXPR) ¦ NAME.ApplyT(EXPR)
            ¦ (&corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: EXPR}, Spec: EXPR})
        """,
        PATTERN="NAME ¦ NAME.A ¦ NAME[EXPR] ¦ _",
        STMT="""
            s3.NewBucket(ctx, EXPR, EXPR, pulumi.Parent(EXPR)) ¦ NAME := EXPR ¦ STMT; STMT
            ¦ PATTERN = EXPR ¦ PATTERN, PATTERN = EXPR ¦ NAME++ ¦ var a, b T ¦ const c = iota
            ¦ type T struct { A, B string; U } ¦ if a := EXPR; EXPR { STMT } else { STMT }
            ¦ for a, b := range EXPR { STMT; continue } ¦ for i := 0; i < EXPR; i++ { STMT }
            ¦ for { STMT; break } ¦ switch EXPR { case EXPR, EXPR: STMT; default: STMT; }
            ¦ switch a := b.(type) { case T: STMT; } ¦ select { case a := <-b: STMT; }
            ¦ defer func() { STMT }() ¦ go NAME(EXPR) ¦ if EXPR { return EXPR } ¦ delete(a, EXPR)
        """,
    ),
    "rust": _productions(
        EXPR="""
            NAME ¦ "x" ¦ 2 ¦ None ¦ Some(EXPR) ¦ vec![EXPR, EXPR] ¦ (EXPR, EXPR) ¦ [EXPR; 2]
            ¦ (T { a: EXPR, b, ..EXPR }) ¦ json!({"apiVersion": "v1", "kind": "Pod", "spec": EXPR})
            ¦ (Service { metadata: ObjectMeta { name: EXPR, ..Default::default() }, spec: EXPR })
            ¦ format!("{a}-{}", EXPR) ¦ (EXPR).NAME ¦ NAME[EXPR] ¦ NAME(EXPR) ¦ (EXPR).into()
            ¦ (EXPR).map(|PATTERN| EXPR) ¦ (EXPR).await? ¦ (&mut EXPR) ¦ (EXPR + EXPR) ¦ (!EXPR)
            ¦ (EXPR as i32) ¦ (if EXPR { EXPR } else { EXPR }) ¦ ({ STMT EXPR })
            ¦ (match EXPR { PATTERN if EXPR => EXPR, _ => EXPR }) ¦ BTreeMap::from([(EXPR, EXPR)])
        """,
        PATTERN="NAME ¦ _ ¦ Some(PATTERN) ¦ (PATTERN, ..) ¦ T { a: PATTERN, b, .. } ¦ [a, PATTERN]",
        STMT="""
            let PATTERN = EXPR; ¦ NAME.spec = EXPR; ¦ STMT STMT ¦ (EXPR); ¦ NAME.insert(EXPR, EXPR);
            ¦ let PATTERN = EXPR else { return EXPR; }; ¦ if let PATTERN = EXPR { STMT }
            ¦ for PATTERN in EXPR { STMT } ¦ while let PATTERN = EXPR { STMT } ¦ const A: T = EXPR;
            ¦ loop { STMT break; } ¦ fn NAME(PATTERN: T) -> T { STMT EXPR } ¦ use a::{b, c as d};
            ¦ impl T { fn a(&self) { STMT } } ¦ struct T { a: String }
        """,
    ),
}


def statements(language, random):
    grammar = GRAMMARS[language]

    def expanded(part, depth):
        production = random.choice(grammar[part] if depth > 0 else grammar[part][:2])

        def filled(found):
            line = production[: found.start()].rpartition("\n")[2]
            indent = line[: len(line) - len(line.lstrip())]
            return expanded(found[0], depth - random.randint(1, 2)).replace("\n", f"\n{indent}")

        return _PART.sub(filled, production)

    return "\n".join(expanded("STMT", 4) for _ in range(6)) + "\n"
