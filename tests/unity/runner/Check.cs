using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;

static class Check
{
    public static void That(bool condition, string detail = "", [CallerLineNumber] int line = 0)
    {
        if (!condition)
            throw new Exception($"line {line}: {detail}");
    }

    public static void Near(double actual, double expected, double tolerance = 1e-5, [CallerLineNumber] int line = 0) =>
        That(Math.Abs(actual - expected) <= tolerance, $"{actual} is not {expected}", line);

    public static void Same(
        IEnumerable<float> actual, IEnumerable<float> expected, double tolerance = 0, [CallerLineNumber] int line = 0)
    {
        Near(actual.Count(), expected.Count(), 0, line);
        foreach (var (first, second) in actual.Zip(expected))
            Near(first, second, tolerance, line);
    }

    public static void Throws<T>(Action action, string words, [CallerLineNumber] int line = 0) where T : Exception
    {
        try
        {
            action();
        }
        catch (T thrown)
        {
            That(thrown.Message.Contains(words), thrown.Message, line);
            return;
        }
        That(false, "nothing was thrown", line);
    }
}
