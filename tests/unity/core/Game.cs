using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using Avrl.Audio.Core;

/// <summary>A source whose playhead follows the wall clock a block at a time, as an engine's does.</summary>
sealed class WallClockSource : SoundSource
{
    const double k_Block = 1024.0 / 48000;

    readonly Game m_Game;
    double? m_StartedAt;
    int m_StartedFrom;

    public Clip Clip;
    public Emission Emission;
    public bool Loop;
    public bool OnAwake;
    public float Pitch = 1;
    public double OneShotUntil;
    public int Warnings;

    public WallClockSource(Game game) => m_Game = game;

    public override bool PlaysOnAwake => OnAwake;

    public void Play(int from = 0) =>
        (m_StartedAt, m_StartedFrom) = (m_Game.EnginePlays ? m_Game.WallTime : null, from);

    public void Stop() => (m_StartedAt, m_StartedFrom) = (null, 0);

    public void Pause() => (m_StartedFrom, m_StartedAt) = (ReadPlayer().Playhead, null);

    public void UnPause() => Play(m_StartedFrom);

    public override PlayerState ReadPlayer()
    {
        var playhead = m_StartedFrom;
        if (m_StartedAt is double start)
        {
            var blocks = Math.Floor(m_Game.WallTime / k_Block) - Math.Floor(start / k_Block);
            playhead += (int)(blocks * k_Block * Pitch * Clip.Rate);
            if (Loop)
                playhead = (playhead % Clip.Length + Clip.Length) % Clip.Length;
            else if (playhead < 0 || playhead >= Clip.Length)
                (m_StartedAt, m_StartedFrom, playhead) = (null, 0, 0);
        }
        var isPlaying = m_StartedAt != null || m_Game.WallTime < OneShotUntil;
        return new PlayerState { Clip = Clip, IsPlaying = isPlaying, Playhead = playhead, Loop = Loop, Pitch = Pitch };
    }

    public override Emission ReadEmission() => Emission;

    public override void ReportHiddenSound() => Warnings++;
}

/// <summary>Steps a <see cref="SoundWorld"/> as the Unity layer does, at a chosen time scale.</summary>
sealed class Game
{
    public const float StepTime = 0.02f;
    public static readonly float Centre = MathF.Sqrt(0.5f);

    public readonly List<SoundSource> Sources = new();
    public readonly SoundWorld World;
    public readonly bool EnginePlays;
    public double WallTime;

    readonly double m_TimeScale;

    public Game(double timeScale = 20, bool enginePlays = true)
    {
        (m_TimeScale, EnginePlays) = (timeScale, enginePlays);
        World = new SoundWorld(() => WallTime, enginePlays);
    }

    public static Clip Constant(double seconds = 1, float value = 1) => Record(seconds, _ => value);

    public static Clip Noise(double seconds, int seed = 0)
    {
        var random = new Random(seed);
        return Record(seconds, _ => random.NextDouble() - 0.5, 44100);
    }

    public static Clip Sine(double frequency) => Record(1, time => Math.Sin(2 * Math.PI * frequency * time));

    /// <summary>Each sample is its own time in seconds, divided by ten.</summary>
    public static Clip Ramp(double seconds) => Record(seconds, time => time / 10);

    static Clip Record(double seconds, Func<double, double> sound, int rate = 48000) =>
        new(Enumerable.Range(0, (int)(seconds * rate)).Select(i => (float)sound((double)i / rate)).ToArray(), rate);

    public Ear AddEar(AudioFormat format = null, object area = null)
    {
        var ear = new Ear(new Hearing(format ?? new AudioFormat())) { Area = area };
        World.Add(ear);
        return ear;
    }

    public WallClockSource AddSource(Clip clip, Vector3 position = default, object area = null)
    {
        var source = new WallClockSource(this) { Clip = clip, Emission = Emission.At(position, area) };
        Sources.Add(source);
        return source;
    }

    public WallClockSource AddLoop(Clip clip, Vector3 position = default, object area = null)
    {
        var source = AddSource(clip, position, area);
        source.Loop = true;
        source.Play();
        return source;
    }

    public void Step(int steps = 1)
    {
        for (var i = 0; i < steps; i++)
        {
            WallTime += StepTime / m_TimeScale;
            World.Step(Sources, StepTime);
        }
    }

    public float[] Decide(Ear ear, int steps = 5)
    {
        Step(steps);
        ear.Hearing.Decide();
        return ear.Hearing.Observation.ToArray();
    }

    /// <summary>The amplitude, before panning, that the ear hears over the next decision.</summary>
    public float Gain(Ear ear)
    {
        Decide(ear);
        return ear.Hearing.Level / Centre;
    }

    /// <summary>How far into a <see cref="Ramp"/> straight ahead the next decision ends, in seconds.</summary>
    public double RampTime(Ear ear) => (Decide(ear)[^1] - 0.5) * 2 / Centre * 10;
}
