using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using Avrl.Audio.Core;

/// <summary>What the offline mix does, as Unity documents it or its users report.</summary>
enum Offline
{
    Exact,
    InWholeBlocks,
    RoundsEachFrameUp,
    CountsNothing,
    CountsWallTime,
    Silent,
    DoesNotStart,
    DoesNotRender,
}

/// <summary>A model of the engine's clocks and mixer, with one source of ours and the game's own sound.</summary>
sealed class Engine : IAudioOutput, IProbe, IEngineClock
{
    readonly List<(float left, float right)> m_Mixed = new();
    double m_Owed;
    bool m_WasRendered;
    float m_OldPose;
    float m_SentPose;
    long m_SentPoseFrom;
    Clip m_Clip;
    bool m_Loop;
    bool m_Plays;
    int m_Playhead;
    int m_OneShotFrames;
    Vector3? m_Position;

    public Offline Offline = Offline.InWholeBlocks;
    public bool IsOffline;
    public bool HasDevice = true;
    public bool SwapsEars;
    public bool PauseRewinds;
    public bool MixesDuringNextRead;
    public int LongestRead = int.MaxValue;
    public int PlayDelay;
    public float ProbeGain = 1;

    /// <summary>Wall seconds that a frame takes.</summary>
    public double FrameCost = 0.001;

    /// <summary>The game's sound at the left ear, by frame number. The right ear gets its negative.</summary>
    public Func<long, float> Sound = _ => 0;

    /// <summary>A level that stands for where things are. It is mixed from a block after the frame's end.</summary>
    public float Pose;

    public long Mixed => m_Mixed.Count;

    public int Rate => 48000;

    public int Channels { get; set; } = 2;

    public int BlockFrames { get; set; } = 1024;

    public double Time => (double)Mixed / Rate;

    public float TimeScale { get; set; } = 1;

    public float FrameTime { get; set; }

    public int VSync { get; set; }

    public float StepTime { get; set; } = 0.02f;

    public double Now { get; private set; }

    public int FramesDue => Offline switch
    {
        Offline.InWholeBlocks => (int)(m_Owed / BlockFrames) * BlockFrames,
        Offline.RoundsEachFrameUp => (int)Math.Ceiling(m_Owed / BlockFrames) * BlockFrames,
        Offline.CountsNothing => 0,
        _ => (int)m_Owed,
    };

    /// <summary>Ends a frame and begins the next.</summary>
    public void NextFrame()
    {
        Check.That(!IsOffline || m_WasRendered, "a frame without Render loses its sound");
        m_WasRendered = false;
        if (Pose != m_SentPose)
            (m_OldPose, m_SentPose, m_SentPoseFrom) = (m_SentPose, Pose, Mixed + BlockFrames);
        var seconds = VSync > 0 ? 1 / 60.0 : FrameCost;
        Sleep(seconds);
        if (IsOffline)
            m_Owed += Rate * (FrameTime > 0 && Offline != Offline.CountsWallTime ? FrameTime : seconds);
    }

    public void Sleep(double seconds)
    {
        Now += seconds;
        if (IsOffline || !HasDevice)
            return;
        for (m_Owed += seconds * Rate; m_Owed >= BlockFrames;)
            Mix(BlockFrames);
    }

    public void Restart() => m_Mixed.Clear();

    public void Read(float[] left, float[] right)
    {
        Check.That(BitOperations.IsPow2(left.Length) && right.Length == left.Length);
        if (MixesDuringNextRead)
            Mix(BlockFrames);
        MixesDuringNextRead = false;
        for (var i = 0; i < left.Length && left.Length <= LongestRead; i++)
            (left[i], right[i]) = m_Mixed.ElementAtOrDefault(m_Mixed.Count - left.Length + i);
    }

    public void StartOffline() => (IsOffline, m_Owed, m_WasRendered) = (Offline != Offline.DoesNotStart, 0, true);

    public void StopOffline() => (IsOffline, m_Owed) = (false, 0);

    public bool Render(Span<float> interleaved)
    {
        if (!IsOffline)
            return false;
        var frames = FramesDue;
        Check.That(interleaved.Length == frames * Channels);
        Mix(frames);
        (m_Owed, m_WasRendered) = (Math.Max(m_Owed, 0), true);
        for (var i = 0; i < interleaved.Length; i++)
        {
            var (left, right) = m_Mixed[m_Mixed.Count - frames + i / Channels];
            interleaved[i] = Offline == Offline.Silent ? 0 : (i % Channels) switch { 0 => left, 1 => right, _ => 9 };
        }
        return Offline != Offline.DoesNotRender;
    }

    public void Load(float[] samples, int rate, bool loop)
    {
        Stop();
        (m_Clip, m_Loop, m_Position) = (new Clip(samples, rate), loop, null);
    }

    public void Place(Vector3 position) => m_Position = position;

    public PlayerState ReadPlayer() =>
        new() { Clip = m_Clip, IsPlaying = m_Plays || m_OneShotFrames > 0, Playhead = Math.Max(m_Playhead, 0) };

    public void Play() => (m_Plays, m_Playhead) = (true, -PlayDelay);

    public void PlayOneShot() => m_OneShotFrames = m_Clip.Length;

    public void Pause() => (m_Plays, m_Playhead) = (false, PauseRewinds ? 0 : m_Playhead);

    public void Stop() => (m_Plays, m_Playhead, m_OneShotFrames) = (false, 0, 0);

    void Mix(int frames)
    {
        var distance = m_Position?.Length() ?? 1;
        var rightward = (SwapsEars ? -1 : 1) * (m_Position?.X ?? 0) / distance;
        var angle = (rightward + 1) * MathF.PI / 4;
        var (left, right) = (MathF.Cos(angle) / distance, MathF.Sin(angle) / distance);
        (m_Owed, m_OneShotFrames) = (m_Owed - frames, m_OneShotFrames - frames);
        for (var i = 0; i < frames; i++)
        {
            var game = Sound(Mixed) + (Mixed < m_SentPoseFrom ? m_OldPose : m_SentPose);
            var ours = ProbeGain * NextOfOurs();
            m_Mixed.Add((game + ours * left, -game + ours * right));
        }
    }

    float NextOfOurs()
    {
        if (m_Playhead == m_Clip?.Length)
            (m_Plays, m_Playhead) = (m_Loop, 0);
        // A sound is faded in.
        return m_Plays && m_Playhead++ >= 0 ? m_Clip.Samples[m_Playhead - 1] * Math.Min(m_Playhead / 64f, 1) : 0;
    }
}
