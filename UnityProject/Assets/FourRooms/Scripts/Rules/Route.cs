using System;
using System.Collections.Generic;

namespace Avrl.FourRooms.Rules
{
    /// <summary>The shortest route that bends only at cell centres (Theta*), as in avrl.envs.geometry.</summary>
    static class Route
    {
        public static double Length(Layout layout, Point start, Point goal)
        {
            var cost = new double?[layout.Rows, layout.Columns];
            cost[start.Row, start.Column] = 0;
            var frontier =
                new SortedSet<(double estimate, double length, double x, double y, double bendX, double bendY)>();
            frontier.Add((0, 0, start.X, start.Y, start.X, start.Y));
            while (frontier.Count > 0)
            {
                var best = frontier.Min;
                frontier.Remove(best);
                var (cell, bend) = (new Point(best.x, best.y), new Point(best.bendX, best.bendY));
                if (cell.Column == goal.Column && cell.Row == goal.Row)
                    return best.length;
                if (best.length > cost[cell.Row, cell.Column])
                    continue;
                foreach (var (across, down) in new[] { (-1, 0), (1, 0), (0, -1), (0, 1) })
                {
                    var next = new Point(cell.X + across, cell.Y + down);
                    if (layout.IsWall(next.Column, next.Row))
                        continue;
                    var via = IsOpen(layout, bend, next) ? bend : cell;
                    var length = cost[via.Row, via.Column].Value + via.DistanceTo(next);
                    if (length >= cost[next.Row, next.Column] - 1e-9)
                        continue;
                    cost[next.Row, next.Column] = length;
                    frontier.Add((length + next.DistanceTo(goal), length, next.X, next.Y, via.X, via.Y));
                }
            }
            return double.PositiveInfinity;
        }

        /// <summary>Whether the straight line between two cell centres meets no wall.</summary>
        static bool IsOpen(Layout layout, Point from, Point to)
        {
            var (dx, dy) = (to.X - from.X, to.Y - from.Y);
            var (strideX, strideY) = (1 / Math.Abs(dx), 1 / Math.Abs(dy));
            var (nextX, nextY) = (strideX / 2, strideY / 2);
            var (column, row) = (from.Column, from.Row);
            while (Math.Min(nextX, nextY) < 1)
            {
                if (nextX < nextY)
                    (column, nextX) = (column + Math.Sign(dx), nextX + strideX);
                else
                    (row, nextY) = (row + Math.Sign(dy), nextY + strideY);
                if (layout.IsWall(column, row))
                    return false;
            }
            return true;
        }
    }
}
