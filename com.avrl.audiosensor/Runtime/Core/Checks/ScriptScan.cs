using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Text.RegularExpressions;

namespace Avrl.Audio.Core
{
    /// <summary>Finds each <see cref="UnheardSound"/> in a game's compiled scripts.</summary>
    public static class ScriptScan
    {
        static readonly Regex k_NotTheGame =
            new Regex(@"^(UnityEngine|UnityEditor)(\.|$)|^Avrl\.Audio$|[.-]Editor([.-]|$)");

        // The compiler names a lambda, local function or coroutine after its method: <Shoot>b__0, <Steps>d__1.
        static readonly Regex k_WrittenIn = new Regex(@"^<+(.+?)>[bdg]__");

        static readonly (string type, string product)[] k_Middleware =
        {
            ("FMODUnity.RuntimeManager", "FMOD Studio"), ("AkSoundEngine", "Wwise"), ("AkUnitySoundEngine", "Wwise"),
        };

        /// <summary>False in a build that was stripped of what reads compiled code.</summary>
        public static bool CanRun => CompiledCode.CanBeRead;

        public static bool IsPartOfTheGame(Assembly assembly) =>
            !assembly.IsDynamic && !k_NotTheGame.IsMatch(assembly.GetName().Name);

        /// <summary>The audio engines, other than Unity's, that the game has.</summary>
        public static IEnumerable<Finding> Middleware(IEnumerable<Assembly> assemblies) => k_Middleware
            .Where(known => assemblies.Any(assembly => assembly.GetType(known.type, false) != null))
            .Select(known => known.product).Distinct().Select(product => new Finding(product, UnheardSound.Middleware));

        /// <summary>The calls that Simulated cannot follow, by class and method.</summary>
        public static IEnumerable<Finding> Calls(IEnumerable<Assembly> assemblies) => assemblies
            .Where(IsPartOfTheGame).SelectMany(FoundIn).Distinct().OrderBy(found => found.place, StringComparer.Ordinal)
            .Select(found => new Finding(found.place, found.sound));

        static IEnumerable<(string place, UnheardSound sound)> FoundIn(Assembly assembly)
        {
            var uses = assembly.GetReferencedAssemblies().Select(other => other.Name).ToArray();
            if (!uses.Any(name => name.StartsWith("UnityEngine", StringComparison.Ordinal)))
                yield break;
            var mayCallAudio = uses.Contains("UnityEngine.AudioModule") || uses.Contains("UnityEngine");
            foreach (var method in CompiledCode.MethodsIn(assembly))
            {
                if (method.Name == "OnAudioFilterRead")
                    yield return (PlaceOf(method), UnheardSound.Filter);
                if (!mayCallAudio)
                    continue;
                foreach (var sound in CompiledCode.CallsIn(method).Select(SoundOf).Where(sound => sound != null))
                    yield return (PlaceOf(method), sound);
            }
        }

        static UnheardSound SoundOf(MethodBase called)
        {
            if (called.DeclaringType?.FullName != "UnityEngine.AudioSource")
                return null;
            var playsWithDelay = called.Name == "Play" && called.GetParameters().Length > 0;
            return playsWithDelay ? UnheardSound.LateStart : UnheardSound.OfAudioSourceMethod(called.Name);
        }

        /// <summary>The class and method as the user wrote them.</summary>
        static string PlaceOf(MethodBase method)
        {
            var (type, name) = (method.DeclaringType, method.Name);
            for (; type.Name.StartsWith('<') && type.DeclaringType != null; type = type.DeclaringType)
                name = k_WrittenIn.IsMatch(name) ? name : type.Name;
            var written = k_WrittenIn.Match(name);
            name = written.Success ? written.Groups[1].Value : name;
            var className = Regex.Replace(type.FullName, @"`\d+", "").Replace('+', '.');
            return $"{className}.{(name is ".ctor" or ".cctor" ? "constructor" : name)}";
        }
    }
}
