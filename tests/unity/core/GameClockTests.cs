using System.Linq;
using Avrl.Audio.Core;

static class GameClockTests
{
    const double k_Tick = 0.02;

    [Test]
    public static void SoundKeepsTheGamesTimeHoweverSeldomTheAcademySteps()
    {
        foreach (var period in new[] { 1, 5, 50 })
        {
            var (game, clock) = (new Game(), new GameClock());
            var ear = game.AddEar();
            game.AddLoop(Game.Ramp(5));
            for (var tick = 0; tick <= 100; tick++)
            {
                var seconds = tick % period == 0 ? clock.BeforeStep(tick * k_Tick, k_Tick) : 0;
                seconds += clock.AfterTick(tick * k_Tick);
                Check.Near(seconds, k_Tick);
                game.World.Step(game.Sources, seconds);
            }
            Check.Near(game.RampTime(ear), 101 * k_Tick + 0.1, 1e-3);
            Check.That(!clock.StepsShareTime);
        }
    }

    [Test]
    public static void StepsFromUpdateHearEachMomentOnce()
    {
        var (clock, tick) = (new GameClock(), 1);
        clock.BeforeStep(0, k_Tick);
        var heard = 0.0;
        foreach (var now in Enumerable.Range(1, 100).Select(frame => frame * 0.033))
        {
            for (; tick * k_Tick <= now; tick++)
                heard += clock.AfterTick(tick * k_Tick);
            heard += clock.BeforeStep(now, k_Tick);
            Check.Near(heard, now);
        }
    }

    [Test]
    public static void SeveralStepsAtOneMomentAreATickEach()
    {
        var clock = new GameClock();
        for (var frame = 0; frame < 10; frame++)
        {
            Check.Near(clock.AfterTick(frame - 0.01), 0);
            for (var step = 0; step < 3; step++)
            {
                Check.Near(clock.BeforeStep(frame, k_Tick), k_Tick);
                Check.That(clock.StepsShareTime == (frame + step > 0));
            }
        }
    }
}
