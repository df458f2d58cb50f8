namespace Avrl.Audio.Core
{
    /// <summary>Set-ups in which an agent would hear the wrong thing. Each method gives a message, or null.</summary>
    public static class SetupFaults
    {
        /// <summary>Seconds that the engine's mixer may stand still.</summary>
        public const double LongestStall = 5;

        public static string OfListener(bool sceneHasListener, bool agentsShareIt, double stalledSeconds)
        {
            if (!sceneHasListener)
                return "The scene has no enabled Audio Listener. Add one to the agent, or set Source to Simulated.";
            if (agentsShareIt)
                return "Several agents share Unity's one Audio Listener, so all would hear the same. Set Source to " +
                    "Simulated, or keep one agent in the scene and train with --num-envs.";
            if (stalledSeconds > LongestStall)
                return "Unity's audio is not running. Connect a sound device and clear Project Settings > Audio > " +
                    "Disable Unity Audio, or set Source to Simulated.";
            return null;
        }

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

        public static string OfClip(string name, bool decompressesOnLoad, bool wasRead)
        {
            if (!decompressesOnLoad)
                return $"The clip '{name}' cannot be read. In its import settings, set Load Type to Decompress On " +
                    "Load, or mute the sources that play it.";
            if (!wasRead)
                return $"The clip '{name}' gave no samples. Set its Load Type to Decompress On Load and tick Preload " +
                    "Audio Data, and clear Project Settings > Audio > Disable Unity Audio.";
            return null;
        }
    }
}
