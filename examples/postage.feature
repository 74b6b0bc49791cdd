Feature: Postage
  These steps are in the call vocabulary, so they bind without a model.

  Background:
    Given the function postage

  Scenario Outline: The price in cents depends on the weight in grams
    When called with <grams>
    Then the result should be <cents>

    Examples:
      | grams | cents |
      | 1     | 150   |
      | 100   | 150   |
      | 101   | 420   |

  Scenario: Express costs twice as much
    When called with 100, express=True
    Then the result should be 300

  Scenario: A parcel weighs something
    When called with 0
    Then it should raise ValueError
