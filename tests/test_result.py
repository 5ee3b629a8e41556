import cutline


def test_a_result_prints_briefly():
    ev = cutline.evaluate(*cutline.simulate())
    verdict = ev.at(0.5, where="recall >= 0.5").constraints[0]
    assert f"status='proved', value={verdict.value:.6g}, " in repr(verdict) and "None" not in repr(verdict)
    assert len(repr(ev.calibration())) < 120
