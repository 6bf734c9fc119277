//! The predefined operators and functions, and their names.

/// The predefined operators and functions. The operands' values select among overloads.
///
/// `And` and `Or` take two operands or more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Not,
    And,
    Or,
    Xor,
    Implies,
    Equ,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Negate,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,
    Succ,
    /// The predecessor of a natural, or zero for zero. Counters use it; users cannot.
    CountDown,
    Abs,
    Sign,
    ToString,
    ToLower,
    ToUpper,
    IsLower,
    IsUpper,
    IsAlpha,
    IsDigit,
    IsAlnum,
    IsXdigit,
    Length,
    IsEmpty,
    Concat,
    Index,
    Rindex,
    Prefix,
    Suffix,
    Nth,
    Substr,
    Insert,
    Remove,
    IsIn,
    Union,
    Inter,
    Diff,
}

/// Subtraction comes before negation, so that `-` names the infix operator.
const OPERATORS: &[(Function, &str)] = &[
    (Function::Not, "not"),
    (Function::And, "and"),
    (Function::Or, "or"),
    (Function::Xor, "xor"),
    (Function::Implies, "implies"),
    (Function::Equ, "equ"),
    (Function::Equal, "="),
    (Function::NotEqual, "<>"),
    (Function::Less, "<"),
    (Function::LessOrEqual, "<="),
    (Function::Greater, ">"),
    (Function::GreaterOrEqual, ">="),
    (Function::Add, "+"),
    (Function::Subtract, "-"),
    (Function::Negate, "-"),
    (Function::Multiply, "*"),
    (Function::Divide, "/"),
    (Function::Modulo, "%"),
    (Function::Power, "^"),
    (Function::IsIn, "isin"),
    (Function::Union, "union"),
    (Function::Inter, "inter"),
    (Function::Diff, "diff"),
];

/// The functions that users call with parentheses.
const CALLED: &[(Function, &str)] = &[
    (Function::Succ, "succ"),
    (Function::Abs, "abs"),
    (Function::Sign, "sign"),
    (Function::ToString, "string"),
    (Function::ToLower, "tolower"),
    (Function::ToUpper, "toupper"),
    (Function::IsLower, "islower"),
    (Function::IsUpper, "isupper"),
    (Function::IsAlpha, "isalpha"),
    (Function::IsDigit, "isdigit"),
    (Function::IsAlnum, "isalnum"),
    (Function::IsXdigit, "isxdigit"),
    (Function::Length, "length"),
    (Function::IsEmpty, "empty"),
    (Function::Concat, "concat"),
    (Function::Index, "index"),
    (Function::Rindex, "rindex"),
    (Function::Prefix, "prefix"),
    (Function::Suffix, "suffix"),
    (Function::Nth, "nth"),
    (Function::Substr, "substr"),
    (Function::Insert, "insert"),
    (Function::Remove, "remove"),
];

impl Function {
    /// How the operator or function is written.
    pub fn name(self) -> &'static str {
        let entry = OPERATORS.iter().chain(CALLED).find(|(function, _)| *function == self);
        entry.map_or("count_down", |(_, name)| name)
    }

    /// Whether it is written before or between its operands, rather than called.
    pub fn is_operator(self) -> bool {
        OPERATORS.iter().any(|(function, _)| *function == self)
    }
}
