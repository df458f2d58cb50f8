using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;

namespace Avrl.Audio.Core
{
    /// <summary>Reads compiled methods. It leaves out what cannot be loaded, and so cannot run.</summary>
    static class CompiledCode
    {
        const byte k_TwoByteCode = 0xFE;
        const int k_Instructions = 218;
        const BindingFlags k_Declared = BindingFlags.DeclaredOnly | BindingFlags.Instance | BindingFlags.Static |
            BindingFlags.Public | BindingFlags.NonPublic;

        static readonly Dictionary<short, OperandType> s_Operands = typeof(OpCodes).GetFields()
            .Select(field => (OpCode)field.GetValue(null)).ToDictionary(code => code.Value, code => code.OperandType);

        /// <summary>False if the table of instructions was stripped from the build.</summary>
        public static bool CanBeRead => s_Operands.Count >= k_Instructions;

        public static IEnumerable<MethodBase> MethodsIn(Assembly assembly) => TypesIn(assembly).SelectMany(type =>
            OrNull(() => type.GetMethods(k_Declared).Concat<MethodBase>(type.GetConstructors(k_Declared))) ??
            Array.Empty<MethodBase>());

        /// <summary>The methods that this one calls, or makes delegates of.</summary>
        public static IEnumerable<MethodBase> CallsIn(MethodBase method)
        {
            var code = OrNull(() => method.GetMethodBody()?.GetILAsByteArray()) ?? Array.Empty<byte>();
            var ofType = method.DeclaringType.GetGenericArguments();
            var ofMethod = method.IsGenericMethod ? method.GetGenericArguments() : null;
            return MethodTokensIn(code).Distinct()
                .Select(token => OrNull(() => method.Module.ResolveMethod(token, ofType, ofMethod)))
                .Where(called => called != null);
        }

        static IEnumerable<Type> TypesIn(Assembly assembly)
        {
            try
            {
                return assembly.GetTypes();
            }
            catch (ReflectionTypeLoadException partial)
            {
                return partial.Types.Where(type => type != null);
            }
        }

        static IEnumerable<int> MethodTokensIn(byte[] code)
        {
            for (var at = 0; at < code.Length;)
            {
                int instruction = code[at++];
                if (instruction == k_TwoByteCode)
                    instruction = instruction << 8 | code[at++];
                var operand = s_Operands[(short)instruction];
                if (operand == OperandType.InlineMethod)
                    yield return BitConverter.ToInt32(code, at);
                at += operand switch
                {
                    OperandType.InlineNone => 0,
                    OperandType.ShortInlineBrTarget or OperandType.ShortInlineI or OperandType.ShortInlineVar => 1,
                    OperandType.InlineVar => 2,
                    OperandType.InlineI8 or OperandType.InlineR => 8,
                    OperandType.InlineSwitch => 4 + 4 * BitConverter.ToInt32(code, at),
                    _ => 4,
                };
            }
        }

        static T OrNull<T>(Func<T> load) where T : class
        {
            try
            {
                return load();
            }
            catch (SystemException)
            {
                return null;
            }
        }
    }
}
