namespace Avrl.Audio.Core
{
    /// <summary>Set-ups in which a Simulated sensor would hear wrongly. Each gives a message, or null.</summary>
    public static class SetupFaults
    {
        const string k_LeaveOut = "leave its sources out with Ignored Layers or Ignored Groups on the Audio Sensor";

        internal const string DedicatedServer =
            "A Dedicated Server build has no audio and no clips. Build an ordinary player; if the agent has no " +
            "camera, train it with --no-graphics.";

        public static string OfSimulation(bool areaIsAmbiguous, int playingSources, int engineVoices)
        {
            if (areaIsAmbiguous)
                return "Agents with different parents share one top-level object, which may be one training area or " +
                    "several. Set Area on each Audio Sensor to the object that holds its training area.";
            if (engineVoices > 0 && playingSources >= engineVoices)
                return $"All {engineVoices} of Unity's voices are playing, so it stops sources to start others. " +
                    "Raise Project Settings > Audio > Max Virtual Voices, or use fewer areas.";
            return null;
        }

        public static string OfClip(string name, bool decompressesOnLoad, bool wasRead, bool isDedicatedServer)
        {
            if (decompressesOnLoad && wasRead)
                return null;
            if (isDedicatedServer)
                return DedicatedServer;
            return decompressesOnLoad
                ? $"The clip '{name}' gave no samples. Tick Preload Audio Data in its import settings, and clear " +
                    "Project Settings > Audio > Disable Unity Audio."
                : $"The clip '{name}' cannot be read. In its import settings, set Load Type to Decompress On Load, " +
                    $"or {k_LeaveOut}.";
        }

        public static string OfHiddenSound(string source) =>
            $"'{source}' plays something that the Simulated source cannot follow: PlayOneShot, a delayed start, an " +
            "Audio Random Container, a Timeline, a video or OnAudioFilterRead. Use SimulatedAudio.PlayOneShot or " +
            $"SimulatedAudio.Play, or {k_LeaveOut}.";

        public static string OfMixerVolume(string mixer, string parameter) =>
            $"The Audio Mixer '{mixer}' has no exposed parameter '{parameter}'. Right-click the group's Volume and " +
            "choose Expose, then give that parameter's name under Mixer Volumes on the Audio Sensor.";
    }
}
