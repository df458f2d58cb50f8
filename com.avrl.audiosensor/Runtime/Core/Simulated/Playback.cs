using System;

namespace Avrl.Audio.Core
{
    /// <summary>
    /// Keeps a voice in step with what the game does to a source. The engine announces nothing and its playhead
    /// follows the wall clock, so this looks for changes that the passing of wall time cannot explain. The voice
    /// takes those commands, never the engine's progress.
    /// </summary>
    sealed class Playback
    {
        /// <summary>Seconds. The playhead moves a block at a time, so it can lead or trail the wall clock.</summary>
        public const double Slack = 0.1;

        const double k_HiddenAfter = 0.5;

        public readonly Voice Voice = new Voice();

        PlayerState m_Last;
        double m_LastTime;
        double m_OneShotsEnd = double.NegativeInfinity;
        double m_StuckFor;

        /// <summary>The engine plays something through the source that the voice cannot follow.</summary>
        public bool HidesSound { get; private set; }

        /// <summary>The source has become active, at some time after <paramref name="since"/>.</summary>
        public void Awake(SoundSource source, double since, double now, bool enginePlays)
        {
            var state = source.ReadPlayer();
            Voice.Stop();
            (m_Last, m_LastTime) = (state, since);
            (m_Last.IsPlaying, m_Last.Playhead) = (false, 0);
            if (source.PlaysOnAwake && state.Clip != null && (!enginePlays || MayHaveEnded(Reach(state, now))))
                Voice.Start(state.Clip, 0);
        }

        public void Play(in PlayerState state, double now)
        {
            (m_LastTime, m_StuckFor) = (now, 0);
            Start(state, Reach(state, now));
            m_Last = state;
        }

        public void Stop(in PlayerState state, double now)
        {
            Voice.Stop();
            (m_Last, m_LastTime) = (state, now);
        }

        /// <summary>Until this time the engine reports the source as playing because of a known one-shot.</summary>
        public void ExpectOneShot(double end) => m_OneShotsEnd = Math.Max(m_OneShotsEnd, end + Slack);

        public void Follow(SoundSource source, double now)
        {
            var state = source.ReadPlayer();
            if (state.Clip != m_Last.Clip)
            {
                Voice.Stop();
                (m_Last.IsPlaying, m_Last.Playhead) = (false, 0);
            }
            var justStarted = m_Last.IsPlaying && m_Last.Playhead == 0;
            if (now < m_OneShotsEnd && state.Playhead == 0 && !justStarted)
                state.IsPlaying = false;
            WatchForHiddenSound(state, now);
            if (state.Clip != null)
                Obey(state, Reach(state, now));
            (Voice.Loop, Voice.Pitch) = (state.Loop, state.Pitch);
            (m_Last, m_LastTime) = (state, now);
        }

        void Obey(in PlayerState state, double reach)
        {
            if (state.IsPlaying)
            {
                if ((m_Last.IsPlaying || Voice.Paused) && !Jumped(state, reach))
                    Voice.Paused = false;
                else
                    Start(state, reach);
            }
            else if (m_Last.IsPlaying && !MayHaveEnded(reach))
            {
                // Stop rewinds the playhead and Pause does not.
                if (state.Playhead == 0)
                    Voice.Stop();
                else
                    Voice.Paused = true;
            }
        }

        // A playhead within reach of zero started there; one further on was put there.
        void Start(in PlayerState state, double reach) =>
            Voice.Start(state.Clip, state.Playhead > reach ? state.Playhead : 0);

        bool Jumped(in PlayerState state, double reach)
        {
            var moved = state.Playhead - m_Last.Playhead;
            if (state.Pitch * m_Last.Pitch <= 0)
                return false;
            moved *= Math.Sign(state.Pitch);
            if (moved < 0 && (state.Loop || m_Last.Loop))
                moved += state.Clip.Length;
            return moved < 0 || moved > reach;
        }

        bool MayHaveEnded(double reach) =>
            !m_Last.Loop && (m_Last.Pitch < 0 ? m_Last.Playhead : m_Last.Clip.Length - m_Last.Playhead) <= reach;

        /// <summary>The most samples that the engine can have played since it was last asked.</summary>
        double Reach(in PlayerState state, double now) =>
            (now - m_LastTime + Slack) * Math.Max(Math.Abs(state.Pitch), Math.Abs(m_Last.Pitch)) *
            (state.Clip?.Rate ?? 0);

        // The engine's own one-shots, delayed starts and random containers play without moving the playhead.
        void WatchForHiddenSound(in PlayerState state, double now)
        {
            var stuck = state.IsPlaying && state.Playhead == 0 && state.Pitch != 0 && now >= m_OneShotsEnd;
            m_StuckFor = stuck ? m_StuckFor + Math.Min(now - m_LastTime, Slack) : 0;
            HidesSound = stuck && (state.Clip == null || m_StuckFor >= k_HiddenAfter);
        }
    }
}
