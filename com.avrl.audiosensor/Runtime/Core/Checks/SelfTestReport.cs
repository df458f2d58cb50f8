using System.Collections.Generic;
using System.Linq;

namespace Avrl.Audio.Core
{
    public enum Verdict
    {
        Pass,

        /// <summary>The sensor copes, but the user should know.</summary>
        Note,

        Fail,
    }

    /// <summary>What a <see cref="SelfTest"/> found.</summary>
    public sealed class SelfTestReport
    {
        public List<(string check, Verdict verdict, string measured)> Rows { get; } = new();

        public bool Passed => Rows.All(row => row.verdict != Verdict.Fail);

        internal void Add(string check, bool holds, string measured, Verdict otherwise = Verdict.Fail) =>
            Rows.Add((check, holds ? Verdict.Pass : otherwise, measured));

        /// <summary>A Markdown table, aligned so that it also reads well in a log.</summary>
        public override string ToString()
        {
            var width = Rows.Select(row => row.check.Length).Append("Check".Length).Max();
            string Line(string check, string verdict, string measured) =>
                $"| {check.PadRight(width)} | {verdict,-6} | {measured} |\n";
            return Line("Check", "Result", "Measured") + Line(new string('-', width), "------", "--------") +
                string.Concat(Rows.Select(row => Line(row.check, row.verdict.ToString(), row.measured)));
        }
    }
}
