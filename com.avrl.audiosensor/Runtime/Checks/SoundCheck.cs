using System;
using System.Collections.Generic;
using System.Linq;
using Avrl.Audio.Core;
using UnityEngine;

namespace Avrl.Audio
{
    /// <summary>Looks in the game's scripts and scenes for sounds that its sensors would miss.</summary>
    static class SoundCheck
    {
        static readonly Lazy<Finding[]> s_Calls =
            new(() => Platform.ScriptsCanBeRead ? ScriptScan.Calls(Assemblies).ToArray() : Array.Empty<Finding>());

        static readonly Lazy<Finding[]> s_Middleware = new(() => ScriptScan.Middleware(Assemblies).ToArray());
        static string s_Reported;

        static System.Reflection.Assembly[] Assemblies => AppDomain.CurrentDomain.GetAssemblies();

        /// <summary>What these sensors would miss, less what any of them dismisses.</summary>
        public static List<Finding> Find(IReadOnlyCollection<AudioSensorComponent> sensors)
        {
            var found = s_Middleware.Value.Concat(InTimelinesAndVideos());
            found = AnyIsSimulated(sensors)
                ? found.Concat(s_Calls.Value).Concat(InEvents())
                : found.Where(finding => finding.Sound.ListenerMissesIt);
            var dismissed = sensors.SelectMany(sensor => sensor.Dismissed).ToHashSet();
            // Every training area has the same objects.
            return found.Where(finding => !finding.IsDismissedBy(dismissed))
                .GroupBy(finding => (finding.Place, finding.Sound), (_, alike) => alike.First()).ToList();
        }

        /// <summary>Stops training if a sound would be missed. A finished game is spared the search.</summary>
        public static void Report(List<AudioSensorComponent> sensors)
        {
            if (!Training.IsOn && !Application.isEditor)
                return;
            var findings = Find(sensors);
            var (error, warning) = (Finding.Error(findings), Finding.Warning(findings));
            if (!Platform.ScriptsCanBeRead && AnyIsSimulated(sensors))
            {
                warning = "The scripts of an IL2CPP or stripped build cannot be searched for sounds that the " +
                    "Simulated source would miss. Press Play once in the Editor, which searches them.";
            }
            if (error != null)
                Training.Fail("Audio Sensor: " + error, sensors[0]);
            // Some games load their scene again for every episode.
            if (warning != null && warning != s_Reported)
                Debug.LogWarning("Audio Sensor: " + warning, sensors[0]);
            s_Reported = warning;
        }

        static bool AnyIsSimulated(IEnumerable<AudioSensorComponent> sensors) =>
            sensors.Any(sensor => sensor.Source == AudioSensorSource.Simulated);

        static IEnumerable<Finding> InEvents() => SceneScan<MonoBehaviour>.EvenInactive().SelectMany(
            script => EventScan.In(script).Select(sound => new Finding(script.GetType().FullName, sound)));

        static List<Finding> InTimelinesAndVideos()
        {
            var found = new List<Finding>();
#if AVRL_DIRECTOR
            foreach (var director in SceneScan<UnityEngine.Playables.PlayableDirector>.EvenInactive())
            {
                var timeline = director.playableAsset;
                if (timeline != null && timeline.outputs.Any(output => output.outputTargetType == typeof(AudioSource)))
                    found.Add(new Finding(director.name, UnheardSound.Timeline));
            }
#endif
#if AVRL_VIDEO
            foreach (var player in SceneScan<UnityEngine.Video.VideoPlayer>.EvenInactive())
            {
                if (player.audioOutputMode == UnityEngine.Video.VideoAudioOutputMode.AudioSource)
                    found.Add(new Finding(player.name, UnheardSound.Video));
                else if (player.audioOutputMode != UnityEngine.Video.VideoAudioOutputMode.None &&
                    (player.clip == null || player.clip.audioTrackCount > 0))
                    found.Add(new Finding(player.name, UnheardSound.DirectVideo));
            }
#endif
            return found;
        }
    }
}
