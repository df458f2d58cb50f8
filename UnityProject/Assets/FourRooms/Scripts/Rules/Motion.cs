using System;

namespace Avrl.FourRooms.Rules
{
    /// <summary>The one discrete action branch.</summary>
    public enum Move
    {
        Forward = 0,
        Back = 1,
        Left = 2,
        Right = 3,
    }

    /// <summary>How a round agent slides along square walls. No physics engine would repeat Rooms exactly.</summary>
    static class Motion
    {
        // Each is shorter than the radius, so the centre never enters a wall.
        const int k_Substeps = 4;

        // Sides come before corners, or the seam between two cells of a straight wall would catch the agent.
        static readonly (int across, int down)[] k_Neighbours =
        {
            (-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1),
        };

        public static Point Walk(Layout layout, Point place, double heading, double distance)
        {
            var (dx, dy) = (distance / k_Substeps * Math.Sin(heading), -distance / k_Substeps * Math.Cos(heading));
            for (var i = 0; i < k_Substeps; i++)
                place = PushOut(layout, new Point(place.X + dx, place.Y + dy));
            return place;
        }

        static Point PushOut(Layout layout, Point place)
        {
            var (column, row) = (place.Column, place.Row);
            foreach (var (across, down) in k_Neighbours)
            {
                var (x, y) = (column + across, row + down);
                if (!layout.IsWall(x, y))
                    continue;
                var nearest = new Point(Math.Clamp(place.X, x, x + 1), Math.Clamp(place.Y, y, y + 1));
                var push = Scenario.Radius / place.DistanceTo(nearest) - 1;
                if (push > 0)
                    place = new Point(place.X + (place.X - nearest.X) * push, place.Y + (place.Y - nearest.Y) * push);
            }
            return place;
        }
    }
}
