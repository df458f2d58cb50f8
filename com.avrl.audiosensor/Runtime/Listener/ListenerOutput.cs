using Avrl.Audio.Core;
using UnityEngine;

namespace Avrl.Audio
{
    sealed class ListenerOutput : IAudioOutput
    {
        public int Rate => AudioSettings.outputSampleRate;

        public int BlockFrames => AudioSettings.GetConfiguration().dspBufferSize;

        public double Time => AudioSettings.dspTime;

        public void Read(float[] left, float[] right)
        {
            AudioListener.GetOutputData(left, 0);
            AudioListener.GetOutputData(right, AudioSettings.speakerMode == AudioSpeakerMode.Mono ? 0 : 1);
        }
    }
}
