namespace Avrl.Audio.Core
{
    /// <summary>What decides whether a Listener sensor hears the right sound. The default is a sound set-up.</summary>
    public struct ListenerSetup
    {
        public bool IsDedicatedServer;
        public bool HasNoListener;
        public bool AgentsShareIt;
        public bool HasSeveralListeners;
        public bool StepsShareFrames;
        public bool OutrunsRealTime;
        public bool VolumeIsZero;
        public bool IsPaused;
        public bool EditorIsMuted;
        public bool MixStandsStill;

        /// <summary>The name of the listener's object, if that is no part of the agent.</summary>
        public string ListenerElsewhere;

        public bool AllowsListenerElsewhere;
        public bool AllowsSeveralListeners;
        public bool AllowsSilence;

        /// <summary>What is wrong and its cure, or null.</summary>
        public readonly string Fault()
        {
            if (IsDedicatedServer)
                return SetupFaults.DedicatedServer;
            if (HasNoListener)
                return "The scene has no enabled Audio Listener. Add one to the agent, or set Source to Simulated.";
            if (AgentsShareIt)
                return "Several agents share Unity's one Audio Listener, so all would hear the same. Set Source to " +
                    "Simulated, or keep one agent in the scene and train with --num-areas 1 and --num-envs.";
            if (HasSeveralListeners && !AllowsSeveralListeners)
                return "The scene has several enabled Audio Listeners, and Unity hears from only one. Remove all " +
                    "but the agent's, or tick Allow Several Listeners on the Audio Sensor.";
            if (ListenerElsewhere != null && !AllowsListenerElsewhere)
                return $"The Audio Listener is on '{ListenerElsewhere}', so the agent hears from there. Move it " +
                    "onto the agent, or tick Allow Listener Elsewhere on the Audio Sensor.";
            if (StepsShareFrames)
                return "The game calls Academy.EnvironmentStep several times in a frame, but Unity mixes once a " +
                    "frame, so those steps are deaf. Call it once in FixedUpdate, or set Source to Simulated.";
            if (OutrunsRealTime)
                return "Time.timeScale is above 1, but Unity mixes on the wall clock, so the agent's hearing lags " +
                    "behind the game. Return to time scale 1, or set Source to Simulated.";
            if (SilenceCure() is string cure && !AllowsSilence)
                return $"The agent hears nothing. {cure}, or tick Allow Silence on the Audio Sensor.";
            if (MixStandsStill && !IsPaused)
                return "Unity's audio is not running. Connect a sound device and clear Project Settings > Audio > " +
                    "Disable Unity Audio, or set Source to Simulated.";
            return null;
        }

        readonly string SilenceCure() =>
            VolumeIsZero ? "Raise AudioListener.volume from 0" :
            IsPaused ? "Clear AudioListener.pause" :
            EditorIsMuted ? "Turn off Mute Audio in the Game view" : null;
    }
}
