using System;
using System.Collections.Generic;

namespace Avrl.Audio.Core
{
    /// <summary>
    /// Gives Listener sensors the engine's final mix on the game's clock. In training the mix is made offline, a step
    /// at a time. Where that does not work, the game is held to the wall clock, which the live mix follows.
    /// </summary>
    public sealed class ListenerMix
    {
        // Seconds of play. A mix that is rounded to blocks gives nothing for far less.
        const double k_LongestOfflineGap = 0.5;

        readonly IAudioOutput m_Output;
        readonly IProbe m_Probe;
        readonly IEngineClock m_Clock;
        readonly Action<string> m_Say;
        readonly LiveTap m_Live;
        readonly OfflineTap m_Offline;
        readonly StepLock m_Lock;
        readonly List<ListenerEar> m_Ears = new List<ListenerEar>();
        OfflineProof m_Proof;
        bool m_IsProven;
        bool m_IsRefuted;
        double m_OfflineGap;
        double m_LastStepDue = double.NegativeInfinity;
        double m_OfflineTime;
        double m_AheadOfWallClock;

        public bool IsTraining { get; set; }

        /// <summary>False keeps training in real time, where people can hear it.</summary>
        public bool MayGoOffline { get; set; } = true;

        /// <summary>The game has paused its sound or its time, so the engine may mix nothing.</summary>
        public bool IsPaused { get; set; }

        public bool IsOffline { get; private set; }

        /// <summary>All the frames that the engine has given.</summary>
        public long FramesMixed { get; private set; }

        /// <summary>Sound was lost, because the engine gave nothing for a read that was long enough.</summary>
        public bool LongReadFailed => m_Live.LongReadFailed;

        /// <summary>Seconds on the clock that the engine's playheads follow.</summary>
        public double EngineTime => IsOffline ? m_OfflineTime : m_Clock.Now + m_AheadOfWallClock;

        bool HoldsTheGame => IsTraining && m_Ears.Count > 0;

        /// <param name="output">The engine's mix.</param>
        /// <param name="probe">Plays the click that proves the offline mix.</param>
        /// <param name="clock">The engine's time settings.</param>
        /// <param name="say">Tells the user which clock training runs on.</param>
        public ListenerMix(IAudioOutput output, IProbe probe, IEngineClock clock, Action<string> say)
        {
            (m_Output, m_Probe, m_Clock, m_Say) = (output, probe, clock, say);
            (m_Live, m_Offline, m_Lock) = (new LiveTap(output), new OfflineTap(output), new StepLock(clock));
        }

        public void Add(Hearing hearing) => m_Ears.Add(new ListenerEar(hearing));

        public void Remove(Hearing hearing)
        {
            m_Ears.RemoveAll(ear => ear.Hearing == hearing);
            hearing.EpisodeBegan = null;
        }

        /// <summary>The game has moved on by <paramref name="seconds"/>.</summary>
        public void Advance(double seconds)
        {
            if (IsOffline || m_Ears.Count == 0)
                return;
            if (IsTraining)
                WaitForWallClock(seconds);
            Share(m_Live.Take());
        }

        /// <summary>Call once a frame, after the game's scripts.</summary>
        public void EndFrame()
        {
            if (HoldsTheGame)
                m_Lock.OverrideSettings();
            if (IsOffline)
                HearOffline();
            else if (m_Ears.Count > 0)
                Share(m_Live.Take());
            foreach (var ear in m_Ears)
                ear.EndFrame(m_Output.BlockFrames);
            if (!HoldsTheGame)
                Release();
            else if (MayGoOffline && !m_IsRefuted)
                StartOffline();
            else
                StopOffline();
        }

        /// <summary>Gives the sound back to the speakers, and the time settings back to the game.</summary>
        public void Release()
        {
            StopOffline();
            m_Lock.Release();
        }

        // Time lost to the trainer is not made up in a burst of deaf steps.
        void WaitForWallClock(double seconds)
        {
            var now = m_Clock.Now;
            m_LastStepDue = Math.Max(m_LastStepDue + seconds, now);
            if (m_LastStepDue > now)
                m_Clock.Sleep(m_LastStepDue - now);
        }

        void StartOffline()
        {
            if (IsOffline)
                return;
            if (m_Output.Rate <= 0)
            {
                FallBack("audio is not running");
                return;
            }
            m_Output.StartOffline();
            (m_OfflineTime, m_OfflineGap) = (EngineTime, 0);
            IsOffline = true;
            m_Proof = m_IsProven ? null : new OfflineProof(m_Output, m_Probe, m_Clock.StepTime);
        }

        void StopOffline()
        {
            if (!IsOffline)
                return;
            (IsOffline, m_AheadOfWallClock) = (false, m_OfflineTime - m_Clock.Now);
            m_Probe.Stop();
            m_Output.StopOffline();
            m_Live.Restart();
        }

        void HearOffline()
        {
            var sound = m_Offline.Take();
            m_OfflineTime += (double)sound.Frames / Math.Max(m_Output.Rate, 1);
            if (m_Proof != null)
            {
                Prove(sound);
                return;
            }
            Share(sound);
            m_OfflineGap = sound.Frames > 0 || IsPaused ? 0 : m_OfflineGap + m_Clock.StepTime;
            if (m_OfflineGap > k_LongestOfflineGap)
                FallBack("it has stopped giving samples");
        }

        // The agent must not hear the click, so it hears nothing meanwhile.
        void Prove(Stereo sound)
        {
            FramesMixed += sound.Frames;
            m_Proof.Hear(sound);
            if (!m_Proof.IsDone)
                return;
            var fault = m_Proof.Fault();
            (m_Proof, m_IsProven) = (null, fault == null);
            if (m_IsProven)
                m_Say("Unity's offline mix works here, so training runs faster than real time, with silent speakers.");
            else
                FallBack(fault);
        }

        void FallBack(string reason)
        {
            m_IsRefuted = true;
            StopOffline();
            m_Say($"Training is held to real time, because Unity's offline mix does not work here: {reason}. To go " +
                "faster, run the game without -batchmode, set Source to Simulated, or train a build with --num-envs.");
        }

        void Share(Stereo sound)
        {
            FramesMixed += sound.Frames;
            foreach (var ear in m_Ears)
                ear.Hear(sound, m_Output.Rate);
        }
    }
}
