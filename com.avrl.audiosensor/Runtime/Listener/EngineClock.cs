using System;
using System.Threading;
using Avrl.Audio.Core;
using UnityEngine;

namespace Avrl.Audio
{
    sealed class EngineClock : IEngineClock
    {
        public float TimeScale { get => Time.timeScale; set => Time.timeScale = value; }

        public float FrameTime { get => Time.captureDeltaTime; set => Time.captureDeltaTime = value; }

        public int VSync { get => QualitySettings.vSyncCount; set => QualitySettings.vSyncCount = value; }

        public float StepTime => Time.fixedDeltaTime;

        public double Now => Time.realtimeSinceStartupAsDouble;

        public void Sleep(double seconds) => Thread.Sleep(TimeSpan.FromSeconds(seconds));
    }
}
