using System;
using System.Collections.Generic;
using System.Numerics;

namespace Avrl.Audio.Core
{
    /// <summary>Mixes every source for every ear of its area, on the simulation clock.</summary>
    public sealed class SoundWorld
    {
        /// <summary>The clock counts microseconds, so 0.02f is exactly 320 frames.</summary>
        internal const long Second = 1_000_000;

        const float k_QuietestGain = 1e-5f;

        sealed class OneShot
        {
            public readonly Voice Voice = new Voice();
            public SoundSource Source;
            public Emission Emission;
            public float VolumeScale;
            public long Number;
        }

        readonly Func<double> m_WallClock;
        readonly bool m_EnginePlays;
        readonly List<Ear> m_Ears = new List<Ear>();
        readonly Dictionary<object, Ear> m_FirstEarByArea = new Dictionary<object, Ear>();
        readonly List<OneShot> m_OneShots = new List<OneShot>();
        readonly List<Ear> m_Departed = new List<Ear>();
        float[] m_Rendered = Array.Empty<float>();
        float[] m_Muffled = Array.Empty<float>();
        int m_RenderedRate;
        long m_Step;
        long m_Clock;
        long m_OneShotsPlayed;
        double m_LastWallTime;

        /// <param name="wallClock">Seconds on the clock that the engine's playheads follow, to interpret them.</param>
        /// <param name="enginePlays">False if the engine never reports a source as playing.</param>
        public SoundWorld(Func<double> wallClock, bool enginePlays = true) =>
            (m_WallClock, m_EnginePlays, m_LastWallTime) = (wallClock, enginePlays, wallClock());

        public void Add(Ear ear)
        {
            m_Ears.Add(ear);
            ear.Hearing.EpisodeBegan = () => ear.BeginEpisode(m_OneShotsPlayed);
            ear.Hearing.EpisodeBegan();
        }

        public void Remove(Ear ear)
        {
            m_Ears.Remove(ear);
            m_Departed.Add(ear);
            ear.Hearing.EpisodeBegan = null;
        }

        /// <summary>The game has just started this active source.</summary>
        public void Play(SoundSource source)
        {
            source.LastStep = m_Step;
            source.Playback.Play(source.ReadPlayer(), m_WallClock());
        }

        /// <summary>The game has just stopped this source, and with it its one-shots.</summary>
        public void Stop(SoundSource source)
        {
            source.LastStep = m_Step;
            source.Playback.Stop(source.ReadPlayer(), m_WallClock());
            foreach (var shot in m_OneShots)
            {
                if (shot.Source == source)
                    shot.Voice.Stop();
            }
        }

        /// <summary>Plays a clip once through a source, for as long as the source stays active.</summary>
        public void PlayOneShot(SoundSource source, Clip clip, float volumeScale = 1) =>
            StartOneShot(clip, source, default, volumeScale);

        /// <summary>The engine plays this one-shot too, which must not be taken for the source's own clip.</summary>
        public void ExpectInEngine(SoundSource source, Clip oneShot)
        {
            if (oneShot == null)
                return;
            var pitch = Math.Max(Math.Abs(source.ReadPlayer().Pitch), 0.01);
            source.Playback.ExpectOneShot(m_WallClock() + oneShot.Length / (oneShot.Rate * pitch));
        }

        public void PlayOneShot(in Emission emission, Clip clip) => StartOneShot(clip, null, emission, 1);

        /// <summary>Lets every ear hear the next <paramref name="seconds"/> of the active sources.</summary>
        public void Step(IReadOnlyList<SoundSource> sources, double seconds)
        {
            var length = (long)Math.Round(seconds * Second);
            var now = m_WallClock();
            m_Step++;
            BeginBlocks(length);
            for (var i = 0; i < sources.Count; i++)
                StepSource(sources[i], now, length);
            foreach (var shot in m_OneShots)
                StepOneShot(shot, length);
            foreach (var ear in m_Ears)
                ear.EndBlock();
            m_Departed.Clear();
            // Every rate has a frame on the whole second, so nothing is lost by wrapping there.
            m_Clock = (m_Clock + length) % Second;
            m_LastWallTime = now;
        }

        void StartOneShot(Clip clip, SoundSource source, in Emission emission, float volumeScale)
        {
            var shot = m_OneShots.Find(candidate => !candidate.Voice.IsSounding);
            if (shot == null)
                m_OneShots.Add(shot = new OneShot());
            (shot.Source, shot.Emission, shot.VolumeScale) = (source, emission, volumeScale);
            shot.Number = m_OneShotsPlayed++;
            shot.Voice.Pitch = 1;
            shot.Voice.Start(clip, 0);
        }

        void BeginBlocks(long length)
        {
            m_FirstEarByArea.Clear();
            foreach (var ear in m_Ears)
            {
                ear.BeginBlock(m_Clock, length);
                if (m_Rendered.Length < ear.Frames)
                    (m_Rendered, m_Muffled) = (new float[ear.Frames + 1], new float[ear.Frames + 1]);
                if (ear.Area == null)
                    continue;
                m_FirstEarByArea.TryGetValue(ear.Area, out ear.NextInArea);
                m_FirstEarByArea[ear.Area] = ear;
            }
        }

        void StepSource(SoundSource source, double now, long length)
        {
            var playback = source.Playback;
            if (source.LastStep != m_Step - 1)
                playback.Awake(source, m_LastWallTime, now, m_EnginePlays);
            source.LastStep = m_Step;
            playback.Follow(source, now);
            if (playback.HidesSound && !source.WasReported)
                ReportIfAudible(source);
            ForgetDeparted(playback.Voice);
            if (playback.Voice.IsSounding)
                Sound(playback.Voice, source.ReadEmission(), source, long.MaxValue, length);
        }

        void ReportIfAudible(SoundSource source)
        {
            var emission = source.ReadEmission();
            foreach (var ear in m_Ears)
                source.WasReported |= emission.Volume * ear.Filter.GainOf(emission) > 0;
            if (source.WasReported)
                source.ReportHiddenSound();
        }

        void StepOneShot(OneShot shot, long length)
        {
            ForgetDeparted(shot.Voice);
            if (shot.Source != null && shot.Source.LastStep != m_Step)
                shot.Voice.Stop();
            if (!shot.Voice.IsSounding)
                return;
            if (shot.Source != null)
            {
                shot.Emission = shot.Source.ReadEmission();
                shot.Emission.Volume *= shot.VolumeScale;
                shot.Voice.Pitch = shot.Source.ReadPlayer().Pitch;
            }
            Sound(shot.Voice, shot.Emission, shot.Source, shot.Number, length);
        }

        void ForgetDeparted(Voice voice)
        {
            foreach (var ear in m_Departed)
                voice.Forget(ear);
        }

        void Sound(Voice voice, in Emission emission, SoundSource source, long number, long length)
        {
            m_RenderedRate = 0;
            if (emission.Area == null)
            {
                foreach (var ear in m_Ears)
                    MixInto(ear, voice, emission, source, number);
            }
            else if (m_FirstEarByArea.TryGetValue(emission.Area, out var ear))
            {
                for (; ear != null; ear = ear.NextInArea)
                    MixInto(ear, voice, emission, source, number);
            }
            voice.Advance((double)length / Second);
        }

        void MixInto(Ear ear, Voice voice, in Emission emission, SoundSource source, long number)
        {
            var offset = emission.Position - ear.Position;
            var distance = offset.Length();
            var gain = emission.GainAt(distance) * ear.Filter.GainOf(emission);
            if (!(gain >= k_QuietestGain) || number < ear.FirstOneShot)
                return;
            var sound = m_Rendered.AsSpan(0, ear.Frames);
            if (m_RenderedRate != ear.Rate)
                voice.Render(m_RenderedRate = ear.Rate, ear.Delay, sound);
            var walls = emission.SpatialBlend > 0 ? ear.CountWalls?.Invoke(emission.Position, source) ?? 0 : 0;
            if (walls > 0)
            {
                sound.CopyTo(m_Muffled);
                sound = m_Muffled.AsSpan(0, ear.Frames);
                voice.WallFilterFor(ear).Apply(sound, Math.Min(walls, Ear.MaxWalls), ear);
            }
            ear.Arrivals?.Add((emission.Position, gain, walls));
            var (left, right) = emission.Pan(distance > 0 ? Vector3.Dot(offset, ear.Right) / distance : 0);
            ear.Add(sound, gain * left, gain * right);
        }
    }
}
