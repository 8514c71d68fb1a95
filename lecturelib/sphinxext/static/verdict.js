// Read a number or a choice, and judge it. This follows reading.py and Target.judge in
// course/answers, and tests hold it to them. It touches no page, and runs no typed text.
// As in Python, an integer is exact: it is a BigInt, and any other number is a Number.
globalThis.shortAnswer = (() => {
  const LONGEST = 200;
  const NOISE = 1e-14;
  const DEFAULT_ATOL = 1e-9;
  const SIGNS = { "−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "÷": "/", "\u00a0": " " };
  const RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹";
  const THOUSANDS = /(?<![\d.,])[1-9]\d{0,2}((?:,\d{3})+)(?![\d,])(\.\d)?/g;
  const TOKEN = /(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[a-zπ][\w.]*|\*\*|[^ \t]/g;

  class Unreadable extends Error {}
  const need = (condition) => {
    if (!condition) throw new Unreadable();
  };
  const isInteger = (x) => typeof x === "bigint";
  const isInfinite = (x) => x === Infinity || x === -Infinity;
  const abs = (x) => (x < 0 ? -x : x);
  const float = (x) => {
    need(isInfinite(x) || Number.isFinite(Number(x)));
    return Number(x);
  };

  // An operation on floats, which must stay in its domain and must not overflow.
  const real = (operation) => (...operands) => {
    const value = operation(...operands.map(float));
    need(Number.isFinite(value) || (isInfinite(value) && operands.some(isInfinite)));
    return value;
  };
  const exact = (operation) => (a, b) =>
    isInteger(a) && isInteger(b) ? operation(a, b) : real(operation)(a, b);
  const rounding = (operation) => (x) => {
    need(!isInfinite(x));
    return isInteger(x) ? x : BigInt(operation(x));
  };

  function divide(a, b) {
    need(b != 0);
    if (!isInteger(a) || !isInteger(b)) return float(a) / float(b);
    // Two integers may be too large for floats, though their quotient is not.
    const places = 40 + String(b).length;
    return real(Number)(Number(`${(a * 10n ** BigInt(places)) / b}e-${places}`));
  }

  function power(a, b) {
    if (!isInteger(a) || !isInteger(b) || abs(a) >= 2 ** 64 || abs(b) > 2000) {
      return real(Math.pow)(a, b);
    }
    return b < 0 ? divide(1n, a ** -b) : a ** b;
  }

  function factorial(n) {
    need(isInteger(n) && n >= 0 && n <= 1000);
    return n ? n * factorial(n - 1n) : 1n;
  }

  function comb(n, k) {
    need(isInteger(k));
    const orders = factorial(n);
    return k > n ? 0n : orders / factorial(k) / factorial(n - k);
  }

  const OPERATORS = {
    "+": exact((a, b) => a + b),
    "-": exact((a, b) => a - b),
    "*": exact((a, b) => a * b),
    "/": divide,
    "**": power,
  };
  const CONSTANTS = { pi: Math.PI, π: Math.PI, e: Math.E, inf: Infinity };
  const FUNCTIONS = {
    sqrt: real(Math.sqrt),
    exp: real(Math.exp),
    log: real(Math.log),
    ln: real(Math.log),
    log2: real(Math.log2),
    log10: real(Math.log10),
    ceil: rounding(Math.ceil),
    floor: rounding(Math.floor),
    abs,
    factorial,
    comb,
  };

  // The value of a formula in Python's notation, by recursive descent.
  function evaluate(formula) {
    const tokens = formula.match(TOKEN) ?? [];
    const take = (...wanted) => wanted.includes(tokens[0]) && tokens.shift();
    const chain = (signs, left, right) => {
      let value = left();
      for (let sign; (sign = take(...signs)); ) {
        value = OPERATORS[sign](value, right());
        need(!Number.isNaN(float(value)));
      }
      return value;
    };
    const sum = () => chain(["+", "-"], product, product);
    const product = () => chain(["*", "/"], signed, signed);
    const signed = () => (take("-") ? -signed() : take("+") ? signed() : chain(["**"], atom, signed));
    const bracketed = (count) => {
      const values = [sum()];
      while (take(",")) values.push(sum());
      need(take(")") && values.length === count);
      return values;
    };
    const atom = () => {
      if (take("(")) return bracketed(1)[0];
      const token = tokens.shift() ?? "";
      if (/^\d+$/.test(token)) {
        need(!/^0+[1-9]/.test(token));
        return BigInt(token);
      }
      if (/^\.?\d/.test(token)) return Number(token);
      const name = token.replace(/^(math|np|numpy)\./, "");
      if (Object.hasOwn(CONSTANTS, name)) return CONSTANTS[name];
      need(Object.hasOwn(FUNCTIONS, name) && take("("));
      return FUNCTIONS[name](...bracketed(name === "comb" ? 2 : 1));
    };
    const value = sum();
    need(!tokens.length);
    return value;
  }

  const tidy = (text) =>
    text
      .replace(/[\uff01-\uff5e]/g, (wide) => String.fromCharCode(wide.charCodeAt() - 0xfee0))
      .replace(/["'`´“”„‘’«»$]/g, "")
      .replace(/./g, (sign) => SIGNS[sign] ?? sign)
      .trim();

  function asPython(text, whole) {
    const ungrouped = (found, groups, decimals) => {
      need(whole || decimals || groups.length > 4); // or the comma may be a decimal point
      return found.replaceAll(",", "");
    };
    const lowered = (raised) => [...raised].map((c) => (c === "⁻" ? "-" : RAISED.indexOf(c)));
    // In a call, a comma may separate two numbers.
    if (!/[\p{L}\p{N}_]\(|\[/u.test(text)) {
      text = text.replace(THOUSANDS, ungrouped).replace(/(?<=\d),(?=\d)/g, ".");
    }
    return text
      .replace(/^([-+]?[\d.]+) *%$/, "$1e-2")
      .replace(/√ *([\d.]+)/g, "sqrt($1)")
      .replaceAll("√", "sqrt")
      .replace(/[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+/g, (raised) => `^(${lowered(raised).join("")})`)
      .replaceAll("^", "**");
  }

  // The value of a number or a formula, or null. 1,500 has two meanings, unless it is `whole`.
  function readNumber(text, whole = false) {
    if (text.length > LONGEST) return null;
    const sides = tidy(text).replace(/^[=≈~ ]+|[.; ]+$/g, "").split(/[=≈]/);
    try {
      const [first, ...others] = sides.map((side) => evaluate(asPython(side.trim(), whole)));
      // In 1/3 = 0.333 the formula counts, if the other side is its value.
      for (const other of others) {
        const [a, b] = [float(first), float(other)];
        need(a === b || abs(a - b) / Math.max(abs(a), abs(b)) <= 5e-3);
      }
      return first;
    } catch (error) {
      if (error instanceof Unreadable) return null;
      throw error;
    }
  }

  // The options that a text names, in alphabetical order, or null.
  function readLetters(text, options) {
    const named = tidy(text).toUpperCase().replace(/\b(AND|OPTIONS?)\b|[\s,;.&+()[\]{}]/g, "");
    const letters = [...new Set(named)].sort();
    return named && letters.every((letter) => options.includes(letter)) ? letters.join("") : null;
  }

  function agree({ options, rtol, atol }, answer, expected) {
    if (answer == expected || options || expected === null) return answer == expected;
    if (atol === DEFAULT_ATOL && (rtol || expected == 0)) atol = expected == 0 ? NOISE : 0;
    const room = Math.max(rtol * abs(Number(expected)), atol) * (1 + 1e-9);
    const areExact = isInteger(answer) && isInteger(expected);
    const error = areExact ? answer - expected : Number(answer) - Number(expected);
    return Number.isFinite(Number(expected)) && abs(error) <= room;
  }

  // Why a person might accept a number that does not agree.
  function doubt(target, answer, right, text) {
    if (text.includes("%") && agree(target, 100 * Number(answer), right)) {
      return "It depends on whether the % sign is meant to divide it by 100.";
    }
    if (target.atol === DEFAULT_ATOL && abs(right) <= NOISE && abs(answer) <= target.atol) {
      return "It depends on whether so small a number counts as 0.";
    }
  }

  function faultOfNumber({ kind, form }, answer, right) {
    const isWhole = kind === "whole number";
    const shortened = [];
    if (answer != 0 && abs(right) < 1e300) {
      const value = Number(right);
      const [mantissa, exponent] = value.toExponential(15).split("e");
      for (let digits = 1 + isWhole; digits < 12; digits++) {
        // A final 5 may be rounded either way.
        shortened.push(...[-1e-13, 1e-13].map((by) => (value * (1 + by)).toPrecision(digits)));
      }
      for (let end = 3 + (value < 0); end < 13; end++) {
        shortened.push(`${mantissa.slice(0, end)}e${exponent}`);
      }
    }
    if (!shortened.some((short) => Number(short) == answer)) return "It is not the right one.";
    return `It is rounded too much: give ${isWhole ? "all its digits" : form}.`;
  }

  function faultOfLetters({ kind }, answer, right) {
    const extra = [...answer].filter((letter) => !right.includes(letter));
    if (!extra.length) return "A right option is missing.";
    const isShort = kind === "letters" && [...right].some((letter) => !answer.includes(letter));
    const fault = `${extra.join(" and ")} ${extra.length > 1 ? "are" : "is"} not right.`;
    return isShort ? `${fault} A right option is missing too.` : fault;
  }

  function typeset(answer) {
    if (typeof answer === "string") return [...answer].join(", ");
    const text = String(isInteger(answer) ? answer : Number(answer.toPrecision(10)));
    return text.length > 80 ? `${text.slice(0, 80)} ...` : text;
  }

  // Judge a text for one version of a target, as `page_target` in course/sets/fields.py writes
  // it. The verdict has a `status`, a `text`, and the `cause` if it is a foreseen mistake.
  function judge(target, version, typed) {
    const { kind, options, form, messages, answers } = target;
    if (!typed.trim()) return { status: "not attempted", text: `Give ${form}.` };
    const answer = options ? readLetters(typed, options) : readNumber(typed, kind === "whole number");
    if (answer === null) {
      const how = " Write only the number, with a decimal point, as in 0.25 or 1500.";
      const advice = options ? "" : `${how} In a formula, write * for each product.`;
      const text = `“${typed.slice(0, 80)}” cannot be read. The answer must be ${form}.${advice}`;
      return { status: "unreadable", text };
    }
    const read = `Your answer is ${typeset(answer)}.`;
    if (kind === "letter" && answer.length > 1) {
      return { status: "wrong", text: `${read} It must be ${form}.` };
    }
    const [right, ...mistaken] = answers[version % answers.length].map((value) =>
      !options && typeof value === "string" ? BigInt(value) : value,
    );
    if (agree(target, answer, right)) return { status: "correct", text: read };
    const reason = !options && doubt(target, answer, right, typed);
    if (reason) return { status: "unclear", text: `${read} ${reason}` };
    const fault = (options ? faultOfLetters : faultOfNumber)(target, answer, right);
    const cause = messages.find((_, k) => agree(target, answer, mistaken[k]));
    return { status: "wrong", text: `${read} ${fault}`, cause };
  }

  return { readNumber, readLetters, judge };
})();
