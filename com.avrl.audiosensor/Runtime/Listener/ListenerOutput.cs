using System;
using Avrl.Audio.Core;
using Unity.Collections;
using UnityEngine;

namespace Avrl.Audio
{
    sealed class ListenerOutput : IAudioOutput
    {
        public int Rate => AudioSettings.outputSampleRate;

        public int Channels => AudioSettings.speakerMode switch
        {
            AudioSpeakerMode.Mono => 1,
            AudioSpeakerMode.Quad => 4,
            AudioSpeakerMode.Surround => 5,
            AudioSpeakerMode.Mode5point1 => 6,
            AudioSpeakerMode.Mode7point1 => 8,
            _ => 2,
        };

        public int BlockFrames => AudioSettings.GetConfiguration().dspBufferSize;

        public double Time => AudioSettings.dspTime;

        public int FramesDue => AudioRenderer.GetSampleCountForCaptureFrame();

        public void Read(float[] left, float[] right)
        {
            AudioListener.GetOutputData(left, 0);
            AudioListener.GetOutputData(right, Math.Min(1, Channels - 1));
        }

        public void StartOffline() => AudioRenderer.Start();

        public void StopOffline() => AudioRenderer.Stop();

        public bool Render(Span<float> interleaved)
        {
            using var buffer = new NativeArray<float>(interleaved.Length, Allocator.Temp);
            var wasMixed = AudioRenderer.Render(buffer);
            buffer.AsReadOnlySpan().CopyTo(interleaved);
            return wasMixed;
        }
    }
}
