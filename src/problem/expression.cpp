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

namespace bvsweep {
namespace {

using Frame = Expression::Frame;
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
    return {2, [operation](const Frame& frame) {
                double* const left = frame.values;
                std::transform(left, left + frame.count, left + frame.count, left, operation);
            }};
}

Step function_step(const mu::SToken& token) {
    const mu::generic_callable_type callable = token.Fun.cb;
    const int declared = token.Fun.argc;  // negative for min, max, sum and avg
    for (const VectorFunction& function : vector_functions) {
        if (callable._pRawFun == reinterpret_cast<mu::erased_fun_type>(function.scalar)) {
            return {1, [array = function.array](const Frame& frame) {
                        (frame.math.*array)(frame.values, frame.values, frame.count);
                    }};
        }
    }
    if (declared == 1) {
        return {1, [callable](const Frame& frame) {
                    std::transform(frame.values, frame.values + frame.count, frame.values,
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
    return {operands, [callable, operands](const Frame& frame) {
                std::vector<double> arguments(operands);
                for (std::size_t i = 0; i < frame.count; ++i) {
                    for (std::size_t j = 0; j < operands; ++j) {
                        arguments[j] = frame.values[j * frame.count + i];
                    }
                    frame.values[i] =
                        callable.call_multfun(arguments.data(), static_cast<int>(operands));
                }
            }};
}

void choose(const Frame& frame) {
    for (std::size_t i = 0; i < frame.count; ++i) {
        frame.values[i] = frame.values[(frame.values[i] != 0 ? 1 : 2) * frame.count + i];
    }
}

std::optional<Step> compile(const mu::SToken& token, const double* variables) {
    switch (token.Cmd) {
        case mu::cmVAL:
            return Step{0, [value = token.Val.data2](const Frame& frame) {
                            std::fill_n(frame.values, frame.count, value);
                        }};
        case mu::cmVAR:
            return Step{
                0, [d = static_cast<std::size_t>(token.Val.ptr - variables)](const Frame& frame) {
                    std::copy_n(frame.inputs + d * frame.count, frame.count, frame.values);
                }};
        case mu::cmADD: return binary(std::plus<>());
        case mu::cmSUB: return binary(std::minus<>());
        case mu::cmMUL: return binary(std::multiplies<>());
        case mu::cmDIV: return binary(std::divides<>());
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
    std::vector<mu::ECmdCode> stack;  // the operation that made each value
    for (const mu::SToken* token = parser.GetByteCode().GetBase(); token->Cmd != mu::cmEND;
         ++token) {
        if (auto step = compile(*token, variables.data())) {
            if (is_inequality(token->Cmd) && is_inequality(stack[stack.size() - 2]) &&
                !is_inequality(stack.back())) {
                throw InputError("comparisons do not chain; write 2 < x < 5 as 2 < x && x < 5");
            }
            stack.resize(stack.size() - step->operands);
            stack.push_back(token->Cmd);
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
