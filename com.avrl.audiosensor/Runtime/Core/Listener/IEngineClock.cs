namespace Avrl.Audio.Core
{
    /// <summary>The engine's time settings and the wall clock, in seconds.</summary>
    public interface IEngineClock
    {
        float TimeScale { get; set; }

        /// <summary>Game time that each frame takes whatever the wall clock says; 0 to follow the wall clock.</summary>
        float FrameTime { get; set; }

        /// <summary>Screen refreshes that each frame waits for.</summary>
        int VSync { get; set; }

        float StepTime { get; }

        double Now { get; }

        void Sleep(double seconds);
    }
}
