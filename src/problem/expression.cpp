#include "bvsweep/problem/expression.hpp"

#include <fmt/format.h>
#include <muParser.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>
#include <string>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/core/typed_text.hpp"
#include "bvsweep/core/vectorised.hpp"

namespace bvsweep {
namespace {

using StackTop = Expression::StackTop;
using Step = Expression::Step;

struct VectorFunction {
    const char* name;
    mu::fun_type1 scalar;
    ArrayMath::Function ArrayMath::*array;
};

const std::array<VectorFunction, 6> vector_functions{{{"sin", std::sin, &ArrayMath::sin},
                                                      {"cos", std::cos, &ArrayMath::cos},
                                                      {"exp", std::exp, &ArrayMath::exp},
                                                      {"log", std::log, &ArrayMath::log},
                                                      {"ln", std::log, &ArrayMath::log},
                                                      {"sqrt", std::sqrt, &ArrayMath::sqrt}}};

void define_names(mu::Parser& parser, std::vector<double>& variables) {
    parser.EnableOptimizer(false);  // it would reassociate, and has tokens of its own
    parser.ClearConst();
    parser.DefineConst("pi", std::numbers::pi);
    parser.DefineConst("e", std::numbers::e);
    for (const VectorFunction& function : vector_functions) {
        parser.DefineFun(function.name, function.scalar);
    }
    // muparser's own inverse hyperbolic functions lose digits to cancellation.
    parser.DefineFun("asinh", static_cast<mu::fun_type1>(std::asinh));
    parser.DefineFun("acosh", static_cast<mu::fun_type1>(std::acosh));
    parser.DefineFun("atanh", static_cast<mu::fun_type1>(std::atanh));
    parser.DefineFun("floor", static_cast<mu::fun_type1>(std::floor));
    parser.DefineFun("ceil", static_cast<mu::fun_type1>(std::ceil));
    parser.DefineFun("pow", static_cast<mu::fun_type2>(std::pow));
    for (std::size_t d = 0; d < variables.size(); ++d) {
        parser.DefineVar(fmt::format("x{}", d + 1), &variables[d]);
    }
    if (variables.size() == 1) {
        parser.DefineVar("x", variables.data());
    }
}

template <class Operation>
Step binary(Operation operation) {
    return {2, [operation](const StackTop& top) {
                double* const left = top.values;
                std::transform(left, left + top.count, left + top.count, left, operation);
            }};
}

bool is_arithmetic(mu::ECmdCode code) {
    return code == mu::cmADD || code == mu::cmSUB || code == mu::cmMUL || code == mu::cmDIV;
}

/// At most one operand of + − × ÷ may be given as a number, and is then not among the values.
struct Arithmetic {
    mu::ECmdCode code;
    std::optional<double> left;
    std::optional<double> right;
};

BVSWEEP_VECTORISED void calculate(const Arithmetic& step, double* values, std::size_t count) {
    const auto with = [&](auto operation) {
        double* const end = values + count;
        if (step.left) {
            std::transform(values, end, values,
                           [&, a = *step.left](double b) { return operation(a, b); });
        } else if (step.right) {
            std::transform(values, end, values,
                           [&, b = *step.right](double a) { return operation(a, b); });
        } else {
            std::transform(values, end, end, values, operation);
        }
    };
    switch (step.code) {
        case mu::cmADD: with(std::plus<>()); break;
        case mu::cmSUB: with(std::minus<>()); break;
        case mu::cmMUL: with(std::multiplies<>()); break;
        default: with(std::divides<>());
    }
}

Step arithmetic_step(const Arithmetic& step) {
    return {step.left || step.right ? 1U : 2U,
            [step](const StackTop& top) { calculate(step, top.values, top.count); }};
}

Step function_step(const mu::SToken& token) {
    const mu::generic_callable_type callable = token.Fun.cb;
    const int declared = token.Fun.argc;  // negative for min, max, sum and avg
    for (const VectorFunction& function : vector_functions) {
        if (callable._pRawFun == reinterpret_cast<mu::erased_fun_type>(function.scalar)) {
            return {1, [array = function.array](const StackTop& top) {
                        (top.math.*array)(top.values, top.values, top.count);
                    }};
        }
    }
    if (declared == 1) {
        return {1, [callable](const StackTop& top) {
                    std::transform(top.values, top.values + top.count, top.values,
                                   [&](double x) { return callable.call_fun<1>(x); });
                }};
    }
    if (declared == 2) {
        return binary([callable](double a, double b) { return callable.call_fun<2>(a, b); });
    }
    if (declared >= 0) {
        throw InputError("it uses a function that is not supported");
    }
    const auto operands = static_cast<std::size_t>(-declared);
    return {operands, [callable, operands](const StackTop& top) {
                std::vector<double> arguments(operands);
                for (std::size_t i = 0; i < top.count; ++i) {
                    for (std::size_t j = 0; j < operands; ++j) {
                        arguments[j] = top.values[j * top.count + i];
                    }
                    top.values[i] =
                        callable.call_multfun(arguments.data(), static_cast<int>(operands));
                }
            }};
}

void choose(const StackTop& top) {
    for (std::size_t i = 0; i < top.count; ++i) {
        top.values[i] = top.values[(top.values[i] != 0 ? 1 : 2) * top.count + i];
    }
}

std::optional<Step> compile(const mu::SToken& token, const double* variables) {
    switch (token.Cmd) {
        case mu::cmVAL:
            return Step{0, [value = token.Val.data2](const StackTop& top) {
                            std::fill_n(top.values, top.count, value);
                        }};
        case mu::cmVAR:
            return Step{
                0, [d = static_cast<std::size_t>(token.Val.ptr - variables)](const StackTop& top) {
                    std::copy_n(top.inputs + d * top.count, top.count, top.values);
                }};
        case mu::cmADD:
        case mu::cmSUB:
        case mu::cmMUL:
        case mu::cmDIV: return arithmetic_step({token.Cmd, {}, {}});
        case mu::cmLE: return binary(std::less_equal<>());
        case mu::cmGE: return binary(std::greater_equal<>());
        case mu::cmLT: return binary(std::less<>());
        case mu::cmGT: return binary(std::greater<>());
        case mu::cmEQ: return binary(std::equal_to<>());
        case mu::cmNEQ: return binary(std::not_equal_to<>());
        case mu::cmLAND: return binary([](double a, double b) { return a != 0 && b != 0; });
        case mu::cmLOR: return binary([](double a, double b) { return a != 0 || b != 0; });
        case mu::cmPOW:
            return binary([](double a, double b) { return b == 2 ? a * a : std::pow(a, b); });
        case mu::cmFUNC: return function_step(token);
        // Both branches of `c ? a : b` are computed, and the end chooses between them.
        case mu::cmIF:
        case mu::cmELSE: return std::nullopt;
        case mu::cmENDIF: return Step{3, choose};
        case mu::cmASSIGN: throw InputError("'=' would assign; write the formula alone, or '=='");
        default: throw InputError("it uses an operation that is not supported");
    }
}

bool is_inequality(mu::ECmdCode code) {
    return code == mu::cmLT || code == mu::cmLE || code == mu::cmGT || code == mu::cmGE;
}

std::string explain(const mu::Parser& parser, const mu::ParserError& error, std::size_t dimension) {
    const mu::EErrorCodes code = error.GetCode();
    if (code == mu::ecUNEXPECTED_VAR || code == mu::ecUNEXPECTED_FUN ||
        code == mu::ecUNEXPECTED_VAL) {
        return error.GetMsg() + "; write every product with *, as in 2*x";
    }
    if (code != mu::ecUNASSIGNABLE_TOKEN) {
        return error.GetMsg();
    }
    const std::string name = excerpt(trim(error.GetToken()));
    if (name.size() > 1 && name[0] == 'x' && name[1] >= '1' && name[1] <= '9') {
        return fmt::format("'{}' is not an input, since --dim is {}", name, dimension);
    }
    std::string functions;
    for (const auto& [function, callback] : parser.GetFunDef()) {
        functions += callback.GetArgc() == 0 ? "" : " " + function;
    }
    return fmt::format("'{}' is not known; use {}, pi, e and the functions{}", name,
                       dimension == 1 ? "x" : fmt::format("x1...x{}", dimension), functions);
}

/// The formula as muparser reads it.
std::string plain_formula(std::string_view text) {
    std::string formula = replace_all(lowercase(as_typed(text)), "**", "^");
    const auto is_ascii = [](unsigned char byte) { return byte < 0x80U; };
    const auto foreign = std::find_if_not(formula.begin(), formula.end(), is_ascii);
    if (foreign != formula.end()) {
        throw InputError(fmt::format(
            "'{}' is not part of a formula; use ASCII characters, as in x^2 or sqrt(x)",
            excerpt(std::string(foreign, std::find_if(foreign, formula.end(), is_ascii)))));
    }
    constexpr std::size_t longest = mu::MaxLenExpression - 1;
    if (formula.size() > longest) {
        throw InputError(fmt::format("it has {}, and a formula may have at most {}",
                                     counted(formula.size(), "character"), with_commas(longest)));
    }
    return formula;
}

}  // namespace

Expression::Expression(std::string_view text, std::size_t dimension) {
    std::vector<double> variables(dimension);
    mu::Parser parser;
    try {
        define_names(parser, variables);
        parser.SetExpr(plain_formula(text));
        parser.Eval();  // muparser reads the text only now
    } catch (const mu::ParserError& error) {
        throw InputError(explain(parser, error, dimension));
    }
    if (parser.GetNumResults() != 1) {
        throw InputError("a comma splits it into several formulas; write decimals with a point");
    }
    struct Value {
        const mu::SToken* maker;
        std::size_t step;
    };
    std::vector<Value> stack;
    // A number that goes into arithmetic needs no step that fills an array with it.
    const auto take_number = [&](Value value) -> std::optional<double> {
        if (value.maker->Cmd != mu::cmVAL) {
            return std::nullopt;
        }
        steps_.erase(steps_.begin() + static_cast<std::ptrdiff_t>(value.step));
        return value.maker->Val.data2;
    };
    for (const mu::SToken* token = parser.GetByteCode().GetBase(); token->Cmd != mu::cmEND;
         ++token) {
        if (auto step = compile(*token, variables.data())) {
            if (is_inequality(token->Cmd) && is_inequality(stack[stack.size() - 2].maker->Cmd) &&
                !is_inequality(stack.back().maker->Cmd)) {
                throw InputError("comparisons do not chain; write 2 < x < 5 as 2 < x && x < 5");
            }
            const std::size_t kept = stack.size() - step->operands;
            if (is_arithmetic(token->Cmd)) {
                const std::optional<double> right = take_number(stack.back());
                step = arithmetic_step(
                    {token->Cmd, right ? std::nullopt : take_number(stack[kept]), right});
            }
            stack.resize(kept);
            stack.push_back({token, steps_.size()});
            depth_ = std::max(depth_, stack.size());
            steps_.push_back(std::move(*step));
        }
    }
}

void Expression::evaluate(const double* inputs, std::size_t count, double* out,
                          const ArrayMath& math, std::vector<double>& scratch) const {
    scratch.resize(std::max(scratch.size(), depth_ * count));
    std::size_t height = 0;
    for (const Step& step : steps_) {
        height -= step.operands;
        step.apply({scratch.data() + height * count, inputs, count, math});
        ++height;
    }
    std::copy_n(scratch.data(), count, out);
}

}  // namespace bvsweep
