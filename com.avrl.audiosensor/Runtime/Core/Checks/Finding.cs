using System.Collections.Generic;
using System.Linq;

namespace Avrl.Audio.Core
{
    /// <summary>A place in the game that makes sound in a way that a sensor would miss.</summary>
    public sealed class Finding
    {
        /// <summary>A class and its method, a class, an object or a product. It is dismissed by this name.</summary>
        public string Place { get; }

        public UnheardSound Sound { get; }

        public Finding(string place, UnheardSound sound) => (Place, Sound) = (place, sound);

        /// <summary>A name dismisses its place, and all that lies inside it: a class, or a namespace.</summary>
        public bool IsDismissedBy(IEnumerable<string> names) =>
            names.Any(name => (Place + ".").StartsWith(name?.Trim() + ".", System.StringComparison.Ordinal));

        public override string ToString() => $"{Place}: {Sound.What}. {Sound.Cure}.";

        /// <summary>What stops training, or null.</summary>
        public static string Error(IEnumerable<Finding> findings) => List(
            findings.Where(finding => finding.Sound.IsAlwaysMissed),
            "The game makes sounds that the agent would not hear as they are played.");

        /// <summary>What the user should know of, or null.</summary>
        public static string Warning(IEnumerable<Finding> findings) => List(
            findings.Where(finding => !finding.Sound.IsAlwaysMissed),
            "The Simulated source follows these calls, but only as finely as Unity's playhead moves.");

        static string List(IEnumerable<Finding> findings, string heading) => findings.Any()
            ? $"{heading} Change each, or if it does not matter, add the name before its colon to Dismissed on the " +
                "Audio Sensor.\n" + string.Join("\n", findings)
            : null;
    }
}
