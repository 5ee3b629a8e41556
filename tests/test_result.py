import cutline


def test_a_result_prints_briefly():
    ev = cutline.evaluate(*cutline.simulate())
    verdict = ev.at(0.5, where="recall >= 0.5").constraints[0]
    assert f"status='proved', value={verdict.value:.6g}, " in repr(verdict) and "None" not in repr(verdict)
    assert len(repr(ev.calibration())) < 120


def test_a_check_gives_no_figure_for_what_it_could_not_check():
    labels, scores = cutline.simulate()
    point = cutline.evaluate(labels, scores).at(0.5, where="recall >= 0.5")
    assert "recall >= 0.5: unchecked\n" in repr(cutline.check(point, score=scores))
